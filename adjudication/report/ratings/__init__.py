"""The ratings of a snapshot, sorted by what they judge."""
