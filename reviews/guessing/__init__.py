"""The blind guess."""
