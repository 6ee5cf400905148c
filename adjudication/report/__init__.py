"""The report: a pure function of one snapshot."""

from adjudication.report.compute import Report, compute_report
from adjudication.report.questions import QuestionReport

__all__ = ["QuestionReport", "Report", "compute_report"]
