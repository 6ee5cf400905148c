"""Two studies that share cases: what a new version of a system gained or lost."""
