"""How each reviewer is doing. Nothing here reads which system wrote an answer."""

from adjudication.monitoring.quality.assess import ReviewerQuality, assess_reviewers
from adjudication.monitoring.quality.measure import Flag, Measure

__all__ = ["Flag", "Measure", "ReviewerQuality", "assess_reviewers"]
