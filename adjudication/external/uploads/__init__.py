"""Files of ratings or votes that were uploaded on a page: for agreement, a ranking or an import.

An account has one at a time for each purpose, and nobody else can reach it.
"""
