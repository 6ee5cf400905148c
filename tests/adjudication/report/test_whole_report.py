import json
from dataclasses import asdict, replace
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from adjudication.document import numbers
from adjudication.document.storing import dumped, loaded
from adjudication.exports.report_html import html_of
from adjudication.report import compute_report
from adjudication.report.sections.whole import whole_report
from adjudication.report.wording import NO_INTERVAL, NO_VALUE
from adjudication.snapshot.tables import AmendmentRow, DisclosureRow, Option
from tests.adjudication.report.counting import assert_counts_add_up
from tests.adjudication.report.studies import EVERY_QUESTION, NOON, PREFERENCE, Study, simulate

PLANTED = {"Aster": 1, "Birch": 0, "Cedar": -1}


class Page(HTMLParser):
    def __init__(self, report=None, html=""):
        super().__init__()
        self.tags, self.attributes, self.words = set(), set(), []
        self.feed(html or html_of(whole_report(report)))
        self.text = " ".join("".join(self.words).split())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.words.append(data)


def estimates(part):
    if isinstance(part, dict) and "ci_reason" in part:
        yield part
    elif isinstance(part, dict | tuple):
        for inner in part.values() if isinstance(part, dict) else part:
            yield from estimates(inner)


def check_sound(report):
    plain = asdict(report)
    json.dumps(plain, allow_nan=False, default=type(NOON).isoformat)
    for estimate in estimates(plain):
        if estimate["value"] is None:
            assert estimate["reason"] in NO_VALUE
        elif estimate["ci"] is None:
            assert estimate["ci_reason"] in NO_INTERVAL
    document = whole_report(report)
    assert loaded(dumped(document)) == document
    assert report.study.title in Page(html=html_of(document)).text
    assert_counts_add_up(report)


@hypothesis_settings(max_examples=25)
@given(st.integers(1, 3), st.integers(0, 3), st.booleans(), st.randoms(use_true_random=True))
def test_any_fragment_of_a_study_gives_figures_or_reasons(systems, cases, pairwise, chance):
    planted = dict(list(PLANTED.items())[:systems])
    study = simulate(planted, cases, EVERY_QUESTION[0 if pairwise else 1 :], chance.random())
    kept = chance.choice([0, 0.1, 0.5, 1])
    study.ratings = [rating for rating in study.ratings if chance.random() < kept]
    for name in chance.sample(
        sorted(study.reviewers), len(study.reviewers) // chance.randint(1, 9)
    ):
        study.reviewer(name, excluded_because="Did not read")
    check_sound(study.report(guess_options=tuple(planted)))


@pytest.mark.parametrize("systems", [2, 3])
def test_a_finished_study_shows_its_figures(systems):
    planted = dict(list(PLANTED.items())[:systems])
    report = simulate(planted, 60).report(guess_options=tuple(planted))
    check_sound(report)
    text = Page(report).text
    alpha = report.question("preference").agreement.alpha
    assert f"alpha is {alpha.value:.2f} ({alpha.ci[0]:.2f} to {alpha.ci[1]:.2f})" in text
    assert "Aster ranks first" in text


def test_an_empty_study_says_so():
    report = Study(*EVERY_QUESTION).report(state="open", systems_shown="none")
    check_sound(report)
    assert report.question("preference").agreement.alpha.reason == "no_pairs"
    assert "nothing to report" in Page(report).text


def test_one_system_is_described_but_wins_nothing():
    report = simulate({"Aster": 0}, 12, EVERY_QUESTION[1:]).report()
    results = report.question("accuracy").results
    assert (results.winner, results.systems[0].rank, results.cases) == (None, None, 12)


def test_nothing_names_a_system_while_systems_are_not_shown():
    study = simulate({"Aster": 1, "Birch": 0}, 12)
    study.reviewer("Reviewer 1", excluded_because="Did not read")
    report = study.report(state="open", systems_shown="none")
    assert not any(name in repr(report) + Page(report).text for name in PLANTED)


def test_the_order_of_rows_changes_nothing():
    snapshot = simulate(PLANTED, 12).snapshot(guess_options=tuple(PLANTED))
    tables = ("reviewers", "answers", "items", "reviews", "ratings", "verdicts", "guesses")
    backwards = replace(snapshot, **{name: getattr(snapshot, name)[::-1] for name in tables})
    assert compute_report(backwards) == compute_report(snapshot)


@pytest.mark.parametrize(
    ("facts", "caution"),
    [
        ({"simulated": True}, "This study is a simulation"),
        ({"state": "open"}, "Interim report"),
        ({"style": "verbatim"}, "may have recognised who wrote them"),
        ({"coordinator_blind": False}, "The coordinator was not blind"),
        ({"early_lock_reason": "The grant ended"}, "The grant ended"),
    ],
)
def test_a_caution_appears_only_when_it_applies(facts, caution):
    study = Study(PREFERENCE)
    assert caution in Page(study.report(**facts)).text
    assert caution not in Page(study.report()).text


def test_a_small_study_says_so():
    small, large = (Page(simulate(PLANTED, cases, (PREFERENCE,)).report()) for cases in (29, 30))
    assert "The study is small" in small.text
    assert "The study is small" not in large.text


def test_a_form_without_a_harm_question_says_only_that():
    text = Page(simulate(PLANTED, 3, (PREFERENCE,)).report()).text
    only = "Severe harm Reviewers were not asked about harm, so this study says nothing of safety."
    assert only in text
    assert "harm" not in text.replace(only, "").lower()


def test_users_text_stays_text_and_the_page_needs_no_inline_code():
    markup = '"><script>x</script>'
    questions = [
        replace(row, label=markup, options=tuple(Option(o.value, markup) for o in row.options))
        for row in EVERY_QUESTION
    ]
    planted = {markup: 2, f"{markup}2": 0}
    study = simulate(planted, 20, tuple(questions))
    study.guess("a0", markup, markup, markup, "high", markup)
    study.disclosures.append(DisclosureRow("emergency", NOON, markup))
    study.amendments.append(AmendmentRow(1, NOON, markup, (markup,)))
    study.reviewer(
        "Reviewer 1",
        profession=markup,
        specialties=(markup,),
        country=markup,
        excluded_because=markup,
    )
    page = Page(study.report(title=markup, early_lock_reason=markup, guess_options=tuple(planted)))
    assert markup in page.text
    assert "script" not in page.tags
    assert "style" not in page.tags | page.attributes


def test_rounding_never_changes_what_a_number_says():
    shares = [numbers.percent(share) for share in (0, 0.0002, 0.095, 0.5, 0.9998, 1)]
    assert shares == ["0%", "<0.1%", "9.5%", "50.0%", ">99.9%", "100%"]
    assert [numbers.decimal(value) for value in (-0.001, -0.25)] == ["0.00", "−0.25"]
    assert [numbers.p_value(p) for p in (0.0004, 0.05, 0.0502)] == ["<0.001", "0.050", ">0.050"]
