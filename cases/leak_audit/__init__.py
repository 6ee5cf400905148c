"""Measures how much of an answer's source can still be told from its blinded text."""

from .auditing import MIN_CASES, audit
from .values import Accuracy, AuditWarning, Cue, LeakAudit, Sample, Tell

__all__ = ["MIN_CASES", "Accuracy", "AuditWarning", "Cue", "LeakAudit", "Sample", "Tell", "audit"]
