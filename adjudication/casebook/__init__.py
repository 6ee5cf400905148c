"""The cases behind the report: what each came to, and finding and reading them."""
