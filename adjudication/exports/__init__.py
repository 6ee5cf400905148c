"""Files made from a snapshot."""
