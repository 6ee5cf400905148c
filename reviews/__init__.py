"""Who reviews what, and what they said."""
