"""Setting up, running and ending a study."""
