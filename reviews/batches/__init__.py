"""Releasing work: choosing cases, storing their plan, and steering a batch."""
