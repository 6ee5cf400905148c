"""Ratings that are not the panel's: imported ones, and model judges'."""
