"""Coming in, and an account's own pages."""
