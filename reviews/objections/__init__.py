"""Objections and requests for a correction: raising one, and finding its adjudicator."""
