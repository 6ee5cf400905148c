"""Keeping an installation running: checks at start-up, signs of life, logs and backups."""
