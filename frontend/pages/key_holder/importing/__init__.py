"""Bringing files of cases and answers into a study."""
