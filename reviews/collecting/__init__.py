"""Asking models, judges and clinicians directly, so that nobody handles their answers."""
