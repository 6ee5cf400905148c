"""The pages of whoever reads results."""
