"""Who belongs to a study, and how they get in."""
