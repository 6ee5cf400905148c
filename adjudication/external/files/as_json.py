"""A file's agreement or ranking as JSON, for commands and pages."""

from dataclasses import asdict
from typing import Any

from adjudication.external.files.figures import FileAgreement, FileRanking, notes_on
from adjudication.external.files.votes import QuestionVotes
from adjudication.report.agreement.file_agreement import SEED, FileQuestion
from adjudication.report.agreement.raters import other_coefficients
from adjudication.report.details.ranking import Ranking
from adjudication.stats.bootstrap import REPLICATES
from adjudication.stats.estimate import Estimate


def agreement_figures(found: FileAgreement) -> dict[str, Any]:
    return {
        "format": 1,
        "questions": [_question(question) for question in found.questions],
        "replicates": REPLICATES,
        "seed": SEED,
        "notes": [*found.reading.lines()],
        "reading": asdict(found.reading),
    }


def ranking_figures(found: FileRanking) -> dict[str, Any]:
    each = [_ranking(ranking, votes) for votes, ranking in found.questions]
    notes = [*found.reading.lines(), *(n for votes, _ in found.questions for n in notes_on(votes))]
    more = {"questions": each, "reading": asdict(found.reading), "notes": notes}
    return {"format": 1} | each[0] | more


def _question(question: FileQuestion) -> dict[str, Any]:
    found, among, again = question.agreement, question.among_raters, question.self_consistency
    unordered = found.level == "nominal"
    return {
        "name": question.label,
        "level": found.level,
        "scale": question.scale,
        "alpha": _json(found.alpha),
        "alpha_label": found.alpha_label,
        "percent_agreement": _json(found.percent_agreement),
        "tie_share": _json(found.tie_share, "not_a_preference"),
        **{f.key: _json(f.estimate, f.inapplicable) for f in other_coefficients(found, among)},
        "cases": found.cases,
        "items": found.items,
        "pairable_items": found.pairable_items,
        "pairable_ratings": found.pairable_ratings,
        "items_with_disagreement": found.items_with_disagreement,
        "left_out": question.left_out,
        "categories": [
            {
                "value": c.label,
                "ratings": c.ratings,
                "specific_agreement": _json(c.specific_agreement),
            }
            for c in found.categories
        ],
        "raters": [
            {
                "name": r.name,
                "items": r.items,
                "percent_agreement": _json(r.same),
                "alpha_without": r.alpha_without,
            }
            for r in among.raters
        ],
        "pairs": [
            {
                "raters": pair.raters,
                "items": pair.items,
                "percent_agreement": _json(pair.kappas.percent_agreement),
                "cohen_kappa": _json(pair.kappas.plain),
                "kappa_linear": _json(None if unordered else pair.kappas.linear, "not_ordered"),
                "kappa_quadratic": _json(
                    None if unordered else pair.kappas.quadratic, "not_ordered"
                ),
            }
            for pair in among.pairs
        ],
        "self_consistency": {
            "pairs": again.pairable_items,
            "alpha": _json(again.alpha),
            "percent_agreement": _json(again.percent_agreement),
        },
        "cautions": question.cautions,
    }


def _json(figure: Estimate | None, inapplicable: str = "") -> dict[str, Any]:
    if figure is None:
        return {"value": None, "ci": None, "reason": inapplicable}
    plain: dict[str, Any] = {"value": figure.value, "ci": figure.ci, "reason": figure.reason}
    if figure.value is not None and figure.ci is None:
        plain["ci_reason"] = figure.ci_reason or "not_computed"
    if figure.dropped_replicates:
        plain["dropped_replicates"] = figure.dropped_replicates
    return plain


def _ranking(ranking: Ranking, file: QuestionVotes) -> dict[str, Any]:
    results, details = asdict(ranking.results), asdict(ranking.details)
    shown = ["systems", "winner", "status", "votes", "cases"]
    shown += ["regularised", "regularised_replicates", "comparisons"]
    return {
        "question": file.name,
        **{name: results[name] for name in shown},
        **{name: details[name] for name in ("bias", "reviewer_range")},
        "few_cases": ranking.few_cases,
        "left_out": {"blank": file.blank, "same_system": file.same_system},
        "replicates": REPLICATES,
        "seed": ranking.seed,
    }
