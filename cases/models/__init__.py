from cases.models import sealed  # noqa: F401 - registers the tables that only `cases.key` may use
from cases.models.blinding import BlindingRule, BlindingRun
from cases.models.material import Answer, BlindedText, Case, CaseImage
from cases.models.study import Member, SignInLink, Study

__all__ = [
    "Answer",
    "BlindedText",
    "BlindingRule",
    "BlindingRun",
    "Case",
    "CaseImage",
    "Member",
    "SignInLink",
    "Study",
]
