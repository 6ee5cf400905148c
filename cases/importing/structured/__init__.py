"""Cells that hold more than text: messages, facts and criteria.

A Refusal from here holds only the cause; the caller adds the row.
"""
