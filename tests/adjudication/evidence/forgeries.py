"""Ways to forge a bundle's files, each with what `verify` must then say."""

import json
import re
from contextlib import contextmanager

from tests.adjudication.evidence.bundles import chained, compact
from tests.support.studies import SYSTEMS


@contextmanager
def editing(files, name):
    lines = name.endswith(".jsonl")
    value = [*map(json.loads, files[name].splitlines())] if lines else json.loads(files[name])
    yield value
    files[name] = "".join(f"{compact(row)}\n" for row in value) if lines else json.dumps(value)


def other_than(value):
    return "tie" if value != "tie" else "answer_1"


def alter_a_rating(files):
    with editing(files, "snapshot.json") as tables:
        tables["ratings"][0]["value"] = other_than(tables["ratings"][0]["value"])


def alter_a_comment(files):
    with editing(files, "snapshot.json") as tables:
        tables["ratings"][1]["value"] = "Other words."


def alter_a_rating_in_the_csv(files):
    files["ratings.csv"] = files["ratings.csv"].replace(",tie,Tie,", ",both_bad,Both bad,", 1)


def alter_the_review_itself(files):
    with editing(files, "reviews.jsonl") as lines:
        lines[0]["ratings"][0][2] = other_than(lines[0]["ratings"][0][2])


def drop_a_review(files):
    with editing(files, "snapshot.json") as tables:
        name = tables["reviews"].pop()["review"]
        tables["ratings"] = [row for row in tables["ratings"] if row["review"] != name]


def drop_the_review_itself(files):
    with editing(files, "reviews.jsonl") as lines:
        lines.pop()


def swapped(text):
    return re.sub("|".join(SYSTEMS[:2]), lambda name: SYSTEMS[name[0] == SYSTEMS[0]], text)


def swap_two_systems(files):
    files |= {n: swapped(text) for n, text in files.items() if not n.startswith("openings/")}


def swap_them_in_the_opening_too(files):
    files |= {name: swapped(text) for name, text in files.items()}


def change_a_verdict(files):
    with editing(files, "snapshot.json") as tables:
        tables["verdicts"][0]["value"] = other_than(tables["verdicts"][0]["value"])


def exclude_a_reviewer(files):
    with editing(files, "snapshot.json") as tables:
        tables["reviewers"][0]["excluded_because"] = "They disagreed."


def plan_a_subgroup(files):
    with editing(files, "snapshot.json") as tables:
        tables["analysis"]["subgroups"] = ["site"]


def change_a_figure(files):
    with editing(files, "report.json") as report:
        report["questions"][0]["agreement"]["alpha"]["value"] += 0.001


def change_a_figure_on_the_page(files):
    files["report.html"] = files["report.html"].replace("10 cases", "100 cases", 1)


def hide_the_page_s_paragraphs(files):
    files["report.html"] = files["report.html"].replace("<p>", "<p hidden>")


def move_a_rating_out_of_the_report(files):
    with editing(files, "snapshot.json") as tables:
        tables["unblinded_ratings"].append(tables["ratings"].pop(0))


def strike_an_item(files):
    with editing(files, "snapshot.json") as tables:
        tables["items"][0] |= {"reviews": 5, "state": "waiting"}
        tables["verdicts"] = [row for row in tables["verdicts"] if row["item"] != "item-1"]


def cut_the_end_off_the_trail(files):
    with editing(files, "trail.jsonl") as entries:
        entries.pop()


def drop_an_entry(files):
    with editing(files, "trail.jsonl") as entries:
        del entries[20]


def backdate_an_entry(files):
    with editing(files, "trail.jsonl") as entries:
        entries[20]["at"] = entries[0]["at"]


def backdate_it_and_chain_again(files):
    backdate_an_entry(files)
    with editing(files, "trail.jsonl") as entries:
        entries[:] = chained(entries)


def rewrite_the_plan(files):
    files["records/1.json"] = files["records/1.json"].replace('"primary": true', '"primary": false')


def break_its_shape(files):
    files["links.json"] = "[]"


def rewrite_the_reason_for_an_exclusion(files):
    for name in ("snapshot.json", "report.json", "report.html"):
        files[name] = files[name].replace("Never came.", "Was a fraud.")


def invent_a_reviewer(files):
    with editing(files, "snapshot.json") as tables:
        tables["reviewers"].append(
            tables["reviewers"][0] | {"reviewer": "R-1", "excluded_because": None}
        )


def invent_an_unheard_objection(files):
    with editing(files, "snapshot.json") as tables:
        tables["objections_unheard"] = 1


def claim_that_the_verdicts_are_older(files):
    with editing(files, "snapshot.json") as tables:
        tables["settled_by"] = 1


# Its list of digests does not cover the descriptor itself.
DESCRIPTIONS = {
    "name": "another-study",
    "title": "Another title",
    "description": "Approved by the board.",
    "simulated": True,
    "created": "2001-01-01T00:00:00+00:00",
    "profile": "tabular-data-package",
    "program": "annotate-blind 99",
    "licenses": [{"name": "CC0-1.0"}],
}

FORGERIES = {
    rewrite_the_reason_for_an_exclusion: "The reasons for exclusions.* 'Was a fraud.'",
    invent_a_reviewer: "The size of the panel",
    invent_an_unheard_objection: "The count of unheard objections",
    claim_that_the_verdicts_are_older: "The method of the verdicts",
    alter_a_rating: "A rating of review-1, at .*preference",
    alter_a_comment: "A rating of review-1, at .*reason",
    alter_a_rating_in_the_csv: r"Line \d+ of ratings.csv",
    alter_the_review_itself: r"review with id \d+ does not have a digest",
    drop_a_review: "should count, but has been dropped",
    drop_the_review_itself: "is in the trail, but has been dropped",
    swap_two_systems: "The key for answer-1 has '.*CANARY.*', but the commitment gives",
    swap_them_in_the_opening_too: "Opening 1 is not what record 1 committed to",
    change_a_verdict: "The verdict of item-",
    exclude_a_reviewer: "excluded reviewers|The reasons for exclusions",
    plan_a_subgroup: "The plan of analysis, at subgroups",
    change_a_figure: r"report.json, at questions\[1\].agreement.alpha.value",
    change_a_figure_on_the_page: "report.html has .*100 cases",
    hide_the_page_s_paragraphs: "report.html has '<p hidden>'",
    move_a_rating_out_of_the_report: "in a table that is not its own",
    strike_an_item: "The table of items",
    cut_the_end_off_the_trail: "The trail is cut short",
    drop_an_entry: "The trail lacks entry 21",
    backdate_an_entry: "Entry 21 of the trail",
    backdate_it_and_chain_again: r"Record \d, at head",
    rewrite_the_plan: "Record 1 does not have the digest",
    break_its_shape: "do not have the shape",
}
