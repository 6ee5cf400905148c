"""Choosing a reviewer's next assignment, and opening it."""
