"""Ratings that were collected elsewhere, brought into a study as its first reviews."""
