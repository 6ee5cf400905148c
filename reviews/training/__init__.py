"""Practice, the qualification test and hidden checks. None of it counts in results."""
