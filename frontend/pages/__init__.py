"""Pages, one module for each thing that a user comes to do."""
