"""The two databases, prepared queries and bulk writes."""
