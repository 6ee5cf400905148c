"""Measures how much of an answer's source can still be told from its blinded text."""

from .values import Accuracy, AuditWarning, Cue, LeakAudit, Sample, Tell

__all__ = ["Accuracy", "AuditWarning", "Cue", "LeakAudit", "Sample", "Tell"]
