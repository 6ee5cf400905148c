"""The whole installation as one file, which either database can be restored from.

The tables are those of the migrations that the database has had.
"""
