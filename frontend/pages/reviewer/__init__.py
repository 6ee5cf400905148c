"""A reviewer’s pages. Their templates get blinded objects, and never a model."""
