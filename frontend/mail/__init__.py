"""Everything that is mailed."""
