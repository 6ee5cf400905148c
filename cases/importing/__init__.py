"""Reads files of answers and lists of people into plain values. No Django here."""
