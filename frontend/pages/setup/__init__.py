"""From an empty installation to an open study."""
