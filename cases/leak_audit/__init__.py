"""Measures how much of an answer's source can still be told from its blinded text."""
