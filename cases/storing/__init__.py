"""Putting cases and answers that have been read into a study."""
