"""All that a reviewer is shown."""
