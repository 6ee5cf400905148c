"""Each review against its digest in the trail, and the ratings against the reviews."""

import json
from typing import Any

from adjudication.evidence.checks.comparing import require_same
from adjudication.evidence.contents import Evidence, Plain
from adjudication.evidence.package import Differs
from adjudication.snapshot.questions import Questions
from adjudication.snapshot.tables import RatingRow, Snapshot
from annotate.audit.chain import sha256
from annotate.grouping import grouped
from annotate.wording import counted
from reviews.recording.ledger import veiled

_REVIVED = "item.revived"
_ITEM_DEEDS = ("item.annulled", "item.replaced", "item.withdrawn", _REVIVED)


def check_lines(evidence: Evidence) -> str:
    for kind, lines in (("review", evidence.review_lines), ("decision", evidence.decision_lines)):
        details = (entry["details"] for entry in evidence.trail)
        entered = {each["digest"]: each[kind] for each in details if kind in each}
        for line in lines:
            if entered.pop(sha256(line), None) is None:
                number = json.loads(line)[kind]
                raise Differs(f"The {kind} with id {number!r} does not have a digest in the trail.")
        if entered:
            number = min(entered.values())
            raise Differs(f"The {kind} with id {number!r} is in the trail, but has been dropped.")
    reviews, decisions = len(evidence.review_lines), len(evidence.decision_lines)
    return (
        f"{counted(reviews, 'review')} and {counted(decisions, 'decision')} have the digests that "
        "the trail took when they were made."
    )


def counted_lines(evidence: Evidence) -> dict[int, Plain]:
    """By assignment: the latest revision of each review that should count."""
    set_aside = set(evidence.openings[-1]["assignments_set_aside"])
    lines = sorted(evidence.reviews, key=lambda line: line["revision"])
    return {e["assignment"]: e for e in lines if e["item"] and e["assignment"] not in set_aside}


def late_lines(evidence: Evidence) -> list[tuple[str, Plain]]:
    """The blind reviews whose slot had moved, each with the name of its item, if that counts."""
    sealed, ids = evidence.openings[-1], evidence.links.answers
    set_aside, imported = set(sealed["assignments_set_aside"]), set(sealed["reviewers_imported"])
    names = {(ids[i.answer_1], ids.get(i.answer_2 or "")): i.item for i in evidence.snapshot.items}
    entries = (entry for entry in evidence.trail if entry["action"] in _ITEM_DEEDS)
    fates = {entry["details"]["item"]: entry["action"] for entry in entries}
    lines = sorted(evidence.reviews, key=lambda line: (line["assignment"], line["revision"]))
    standing = _standing_imports(evidence)
    return [
        (name, line)
        for line in {e["assignment"]: e for e in lines if e["assignment"] in set_aside}.values()
        if line["purpose"] != "unblinded"
        if line["reviewer"] not in imported
        or (line["purpose"] == "adjudication" and line["review"] in standing)
        if fates.get(line["item"], _REVIVED) == _REVIVED
        if (name := names.get((line["answer_1"], line["answer_2"])))
    ]


def _standing_imports(evidence: Evidence) -> set[int]:
    """The reviews of the imports that were not withdrawn. Each import's entry follows its own."""
    imports: list[set[int]] = [set()]
    for entry in evidence.trail:
        if entry["action"] == "review.imported":
            imports[-1].add(entry["details"]["review"])
        elif entry["action"] in ("ratings.imported", "judge.imported"):
            imports.append(set())
        elif entry["action"] == "ratings.withdrawn":
            imports[entry["details"]["import"] - 1].clear()
    return set().union(*imports)


def check_ratings(evidence: Evidence) -> str:
    snapshot, links, lines = evidence.snapshot, evidence.links, counted_lines(evidence)
    questions, items = Questions(evidence.forms), {row.item: row for row in snapshot.items}
    _check_apart(snapshot)
    imported = set(evidence.openings[-1]["reviewers_imported"])
    cases = {row.answer: row.case for row in snapshot.answers}
    given = grouped((r.review, r) for r in (*snapshot.ratings, *snapshot.unblinded_ratings))
    marked = grouped((m.review, [m.target, m.tag, m.start, m.end]) for m in snapshot.marks)
    item_ids: dict[str, int] = {}
    texts = {row.name for row in snapshot.questions if row.type == "text"}
    for row in (*snapshot.reviews, *snapshot.unblinded_reviews):
        if (line := lines.pop(links.assignments[row.review], None)) is None:
            raise Differs(f"{row.review!r} counts twice, or is none of the reviews that count.")
        item = items[row.item]
        stated = {
            "reviewer": row.reviewer,
            "purpose": row.purpose,
            "revision": row.revision,
            "form": row.form_version,
            "swapped": row.left == "answer_2",
            "item": item_ids.setdefault(row.item, line["item"]),
            "answer_1": links.answers[item.answer_1],
            "answer_2": item.answer_2 and links.answers[item.answer_2],
            "marks": sorted(marked[row.review]),
        }
        require_same(row.review, stated, "the review", {name: line[name] for name in stated})
        is_imported = row.reviewer in imported
        require_same(f"The origin of {row.review}", row.imported, "the lock", is_imported)
        require_same(row.item, item.case, "the key", cases[item.answer_1])
        rows = given.pop(row.review, [])
        if item.case in evidence.withheld_cases:  # A reference standard has stand-ins for these.
            rows = [rating for rating in rows if rating.question not in texts]
        salt = evidence.text_salts.get(f"review {line['review']}", "")
        _check_values(row.review, rows, line, salt, questions)
    if lines:
        number = min(line["review"] for line in lines.values())
        raise Differs(f"The review with id {number} should count, but has been dropped.")
    if given or len(set(item_ids.values())) < len(item_ids) or len(items) < len(snapshot.items):
        raise Differs("A rating has no review, or an item stands twice.")
    set_aside = set(evidence.openings[-1]["assignments_set_aside"])
    aside = len({line["assignment"] for line in evidence.reviews} & set_aside)
    return (
        f"The ratings are those of the {counted(len(links.assignments), 'review')} that count. "
        f"Withdrawn or annulled before the lock: {aside:,}."
    )


def _check_apart(snapshot: Snapshot) -> None:
    """The report leaves out the second pair of tables, which are for a pilot's key holder alone."""
    for reviews, ratings, is_apart in (
        (snapshot.reviews, snapshot.ratings, False),
        (snapshot.unblinded_reviews, snapshot.unblinded_ratings, True),
    ):
        fitting = {row.review for row in reviews if (row.purpose == "unblinded") == is_apart}
        if misplaced := {row.review for rows in (reviews, ratings) for row in rows} - fitting:
            raise Differs(f"A rating of {min(misplaced)!r} is in a table that is not its own.")


def _check_values(
    name: str, rows: list[RatingRow], line: Plain, salt: str, questions: Questions
) -> None:
    stated: dict[Any, Any] = {(r.question, r.target, r.criterion): r.value for r in rows}
    true = {}
    for stored_name, target, value in line["ratings"]:
        question, criterion = questions.find(line["form"], stored_name)
        place = question.name, target, criterion
        if question.type != "text":
            true[place] = value
        elif place in stated:  # Words may be withheld, but not changed.
            true[place], stated[place] = value, veiled(salt, stated[place])
    if len(stated) < len(rows):
        raise Differs(f"{name!r} has a rating twice.")
    require_same(f"A rating of {name}", stated, "the review", true)
