"""The protocol: its sections, its templates, and what it asks of the cases."""
