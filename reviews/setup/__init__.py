"""A study before its launch."""
