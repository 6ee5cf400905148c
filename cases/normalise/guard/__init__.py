"""Checks that what the reviewer sees says what the original said.

The guard reads the original as typed, with no Markdown parser, and the blinded text from its
rendered HTML. It calls none of the normaliser's steps, so their mistakes show up as differences.
"""
