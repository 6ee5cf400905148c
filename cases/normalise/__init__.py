"""Turns an answer into the blinded text that reviewers see, without changing its meaning."""

from .direction import direction
