"""What cases and answers are made of. Plain values."""
