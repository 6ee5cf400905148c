"""The report: a pure function of one snapshot."""

from adjudication.report.compute import QuestionReport, Report, compute_report

__all__ = ["QuestionReport", "Report", "compute_report"]
