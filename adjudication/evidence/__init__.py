"""The evidence bundle: writing it from the database, and checking it without one."""
