"""A study as plain tables: what the report is computed from and what exports hold."""
