"""What finished tests of a new version found, in a sentence each. It names no system."""

from collections.abc import Iterable

from adjudication.evidence_map.findings import Finding
from adjudication.evidence_map.reading import kept_results
from annotate.wording import counted
from cases import access
from cases.models import Member, Study
from reviews.setup.round_terms import has_terms

_SENTENCES = {
    "accepted": "The new version is accepted.",
    "rejected": "The new version is rejected.",
    "not_shown": "The new version was not shown to be acceptable.",
}


def may_read_a_verdict(member: Member) -> bool:
    study = member.study
    return (
        access.reads_reports(member) and study.state == Study.State.UNBLINDED and has_terms(study)
    )


def kept_verdicts(members: Iterable[Member], edition: str) -> dict[str, str]:
    """By the study's slug. One whose report has yet to be built has none."""
    studies = [member.study for member in members if may_read_a_verdict(member)]
    results, _ = kept_results(studies, edition)
    return {each.study.slug: said for each in results if (said := _in_words(each.finding))}


def _in_words(finding: Finding) -> str:
    if not finding.verdict:
        return ""
    harm = f" It did new severe harm in {counted(finding.new_severe_cases, 'case')}."
    return _SENTENCES[finding.verdict] + harm * bool(finding.new_severe_cases)
