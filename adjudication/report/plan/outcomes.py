"""What really happened, to stand beside the sample size and the rules that were planned."""

from adjudication.snapshot.tables import Snapshot
from annotate.wording import counted


def size_reached(kept: Snapshot) -> str:
    """`kept` is without the excluded reviewers' work."""
    if kept.exam:
        return f"Reached: {counted(sum(map(bool, kept.exam.keys.values())), 'case')} with a key."
    if kept.analysis.is_exam:
        return f"{counted(kept.study.cases_imported, 'case')} imported, to be scored at unblinding."
    reviewed = {review.item for review in kept.reviews if review.purpose == "first"}
    groups = {item.case: item.group for item in kept.items if item.item in reviewed}
    independent = len(set(groups.values()))
    related = f", in {counted(independent, 'independent group')}" * (independent != len(groups))
    so_far = " so far" * (kept.study.state == "open")
    return f"Reached{so_far}: {counted(len(groups), 'case')} with a review that counts{related}."


def exclusions_made(snapshot: Snapshot) -> str:
    study = snapshot.study
    unanswerable = sum(item.state == "unanswerable" for item in snapshot.items)
    counts = [
        (len(snapshot.excluded), "reviewer", "excluded"),
        (study.answers_excluded, "answer", "left out by the key holder"),
        (study.answers_held, "answer", "still held"),
        (study.items_annulled, "item", "annulled"),
        (study.items_reviewed_again, "item", "replaced"),
        (unanswerable, "item", "declared unanswerable"),
    ]
    made = [f"{counted(number, what)} {how}" for number, what, how in counts if number]
    return f"{', '.join(made)}." if made else "Nothing was excluded."


def how_it_stopped(snapshot: Snapshot) -> str:
    study = snapshot.study
    looks = sum(row.kind == "interim_look" for row in snapshot.disclosures)
    looked = f" It had {counted(looks, 'interim look')} at the results." * bool(looks)
    if study.state == "open":
        return f"The study is still open.{looked}"
    if study.early_lock_reason:
        return f"The study was locked with work unfinished: “{study.early_lock_reason}”{looked}"
    return f"The study was locked with its work finished.{looked}"
