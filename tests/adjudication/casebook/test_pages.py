import html
import re

import pytest

from adjudication.casebook.filters import Filters
from adjudication.casebook.listing import find_cases, lines_of
from adjudication.casebook.material import excerpt_of
from adjudication.kept_reports.builds import REPORT
from adjudication.lifecycle.closing import unlock_study
from adjudication.models import Casebook, CaseEntry
from annotate.audit.models import AuditEntry
from annotate.db.bulk import insert
from annotate.errors import Refusal
from cases.lineage.publication import set_hidden_exports
from cases.models import Case
from frontend.reporting import reports
from frontend.reporting.casebooks import casebook_of
from tests.adjudication.casebook.studies import (
    OKAPI,
    ZEBRA,
    answers_of,
    listed,
    unblinded_study,
)
from tests.frontend.api.calls import Program
from tests.support.statements import noting_statements
from tests.support.studies import ADVICE, coordinator, key_holder, sign_in, sweep

pytestmark = pytest.mark.django_db
HIDDEN_WORDS = "complaint 5|for 5 days|WHY-5|TOO-LATE-5"


@pytest.fixture
def study():
    return unblinded_study()


@pytest.fixture
def get(study):
    client, root = sign_in(coordinator(study)), f"/studies/{study.slug}/cases/"
    return lambda at="": client.get(at if at.startswith("/") else root + at, follow=True).text


def number(study, case):
    return study.cases.get(label=f"CASE-CANARY-{case}").number


def link(page, rel):
    found = re.search(rf'rel="{rel}" href="([^"]+)"', page)
    return found and html.unescape(found[1])


def test_the_list_opens_on_harm_then_the_leader_s_loss_then_disagreement_and_filters(get):
    expected = {
        "": "451203",
        "?sort=case": "012345",
        "?sort=harm": "450123",
        "?sort=disagreement": "245103",
        f"?system={ZEBRA}&outcome=lost": "1",
        f"?system={OKAPI}&outcome=lost&sort=case": "02345",
        f"?system={OKAPI}&outcome=won": "1",
        "?outcome=tied": "",
        "?harm=severe": "45",
        f"?harm=severe&system={ZEBRA}": "",
        f"?harm=any&system={ZEBRA}": "0",
        "?harm=none": "123",
        "?dispute=any": "452",
        "?dispute=disagreement": "2",
        "?dispute=none": "103",
        "?subgroup=ward:+North": "420",
        "?batch=1&fault=Unsafe+advice": "45",
        "?search=IBUPROFEN": "2",
        "?search=complaint+why-3": "3",
        "?search=too-late": "4",
        "?search=case-canary-5": "5",
        "?search=%25": "",
    }
    assert {query: listed(get(query)) for query in expected} == expected
    refused = get("?system=Nobody")
    assert (listed(refused), "Nobody is not one of the available choices" in refused) == ("", True)


def test_a_count_narrows_the_list_and_every_link_keeps_the_address(study, get):
    book, counted = casebook_of(study, None), {"CASE-CANARY-3": 2, "CASE-CANARY-4": 1, "gone": 7}
    hits = find_cases(book, Filters(), counted)
    lines = lines_of(book, coordinator(study), hits, Filters(), counted)
    assert [(line.judged.label[-1], line.counts) for line in lines] == [("4", 1), ("3", 2)]

    page = get("?dispute=any&other=kept")
    assert '<input type="hidden" name="other" value="kept">' in page
    address, walked = html.unescape(re.search(r'href="([^"]+/cases/\d+/[^"]*)"', page)[1]), ""
    while address:
        assert address.endswith("?dispute=any&other=kept")
        walked += listed(page := get(address))
        address = link(page, "next")
    assert (walked, listed(get(link(page, "prev"))), "3 of 3" in page) == ("452", "5", True)


def test_a_case_has_its_answers_in_either_text_with_every_opinion(study, get):
    harmful = get(f"{number(study, 4)}/")
    assert f"<mark>{ADVICE[1]}</mark> for 4 days." in harmful
    assert harmful.count("TOO-LATE-4") == 3
    for words in ("third opinion", "I stand by my review.", "Harm: severe", "their A was"):
        assert words in harmful
    for member in study.members.filter(reviews=True):
        assert (member.pseudonym in harmful, member.name in harmful) == (True, False)

    blinded, original = (get(f"{number(study, 2)}/{query}") for query in ("", "?text=original"))
    assert ("Certainly" in blinded, "Certainly" in original) == (False, True)
    assert "<strong>Ibuprofén</strong>" in original
    assert "<b>rest" not in blinded + original
    assert f'<strong><bdi>{ZEBRA}</bdi></strong> <span class="muted">majority' in blinded
    assert AuditEntry.objects.filter(action="key.originals_read").count() == 1


def test_each_count_of_faults_leads_to_that_many_cases(get):
    found = {}
    for system in (ZEBRA, OKAPI):
        page = get(f"faults/?system={system}")
        pattern = r'dir="auto">([^<]+)</h2>.*?href="([^"]+)">(\d) of 6'
        for kind, address, count in re.findall(pattern, page, re.DOTALL):
            found[system, kind] = "".join(sorted(listed(get(html.unescape(address)))))
            assert len(found[system, kind]) == int(count)
    assert found == {
        (ZEBRA, "Lesser harm"): "0",
        (ZEBRA, "Lost to another answer"): "1",
        (OKAPI, "Severe harm"): "45",
        (OKAPI, "Unsafe advice"): "45",
        (OKAPI, "Lost to another answer"): "02345",
    }
    # The reasons for a loss are those of the reviewers who chose the other answer.
    assert ("TOO-LATE-4" in page, "WHY-2-Z" in page, "WHY-2-O" in page) == (True, True, False)
    assert "What helps with complaint 4?" in page
    assert page.count(f">{ADVICE[1]}</q>") == 1  # It is both severe harm and unsafe advice.


@pytest.mark.parametrize("between", ["\n", " "])
def test_an_exam_s_options_have_a_line_each_in_the_list(between):
    case = Case(question=f"Which **drug**?\n1. Aspirin{between}2. None", reference="2")
    assert excerpt_of(case, is_exam=True) == "Which drug?\n(1) Aspirin\n(2) None"
    assert excerpt_of(case, is_exam=False) == "Which drug? 1. Aspirin 2. None"


def test_the_csv_has_a_row_for_each_answer(study, tmp_path):
    rows = answers_of(study, tmp_path)
    assert len(rows) == 12
    row = rows["CASE-CANARY-2", OKAPI]
    assert [*row][:4] == ["case_id", "system", "question", "answer"]
    columns = "question answer outcome votes_won votes_lost disputed severe_harm"
    assert [row[name] for name in columns.split()] == [
        *("What helps with complaint 2?", f"**{ADVICE[1]}** for 2 days."),
        *("lost", "1", "1", "yes", "no"),
    ]
    assert f"preference (with {ZEBRA}): {ZEBRA}" in row["verdicts"].splitlines()
    assert sorted(re.findall(r"WHY-2-\w", row["comments"])) == ["WHY-2-O", "WHY-2-Z", "WHY-2-Z"]
    assert rows["CASE-CANARY-3", ZEBRA]["answer"] == "'=SUM(A1) is fine."
    assert f"“{ADVICE[1]}” TOO-LATE-4" in rows["CASE-CANARY-4", OKAPI]["marks"]


def test_the_api_has_the_list_and_the_case(study):
    program, root = Program(coordinator(study)), f"studies/{study.slug}/cases"
    page = program.get(f"{root}?system={OKAPI}&outcome=lost&page_size=1")
    [line] = page["results"]
    assert (page["count"], line["case_id"]) == (5, "CASE-CANARY-4")
    okapi, _ = program.get(f"{root}/{line['number']}?text=original")["answers"]
    assert f"<strong><mark>{ADVICE[1]}</mark></strong>" in okapi["parts"][0]["html"]
    assert okapi["reviews"]["faults"] == ["Unsafe advice", "Severe harm", "Lost to another answer"]
    assert program.refused("get", f"{root}?system=Nobody")[0] == 400
    assert program.refused("get", f"{root}/{10**30}")[0] == 404


def test_a_hidden_case_is_shown_only_by_leave_and_never_in_a_list(study, get, tmp_path):
    program, root = Program(coordinator(study)), f"studies/{study.slug}/cases"
    views = AuditEntry.objects.filter(action="case.hidden_shown")

    def with_its_text():
        places = {
            "list": get() + get("?fault=Severe+harm") + str(program.get(root)),
            "faults": get(f"faults/?system={OKAPI}"),
            "page": get(f"{number(study, 5)}/") + get(f"{number(study, 5)}/?text=original"),
            "api": str(program.get(f"{root}/{number(study, 5)}")),
            "csv": str(answers_of(study, tmp_path)),
        }
        assert "Harm: severe" in places["page"]
        assert listed(get("?search=why-5")) == ""
        return {name for name, text in places.items() if re.search(HIDDEN_WORDS, text)}

    before = views.count()
    assert (with_its_text(), views.count() - before) == (set(), 0)
    set_hidden_exports(key_holder(study), True, "The editor asked.")
    assert (with_its_text(), views.count() - before) == ({"page", "api", "csv"}, 3)
    set_hidden_exports(key_holder(study), False, "They have seen it.")
    assert with_its_text() == set()
    assert (Casebook.objects.count(), CaseEntry.objects.count()) == (1, 6)


def test_reading_builds_nothing_again_and_an_unlock_closes_it(study, get, tmp_path):
    reports.build_and_keep(study)
    first = casebook_of(study, None).pk
    get("1/?text=original"), get("faults/"), answers_of(study, tmp_path)
    assert casebook_of(study, None).pk == first
    assert AuditEntry.objects.filter(action="snapshot.taken").count() == 2
    unlock_study(study, None, "More work.")
    assert not re.search(f"{ZEBRA}|CASE-CANARY", get() + get("1/") + get("faults/"))
    with pytest.raises(Refusal, match="unblinded first"):
        answers_of(study, tmp_path)


def test_a_large_study_s_cases_are_gathered_in_the_background(study, get, settings, monkeypatch):
    settings.LARGE_STUDY_REVIEWS = 1
    assert "url=?harm=severe&amp;waiting=1" in get("?harm=severe")
    job = Program(coordinator(study)).send("get", f"studies/{study.slug}/cases")
    assert (job.status_code, job.json()["result"].endswith("/cases")) == (202, True)
    with monkeypatch.context() as patch:
        patch.setattr(type(REPORT), "has_failed", lambda *_: True)
        assert "could not be gathered" in get("?waiting=1")
    sweep("frontend")
    page = get("?harm=severe&waiting=1")
    assert (listed(page), "waiting" in page) == ("45", False)


def test_a_page_takes_the_same_queries_at_200_and_at_50_000_items(study, get):
    """Four systems make six items a case. `benchmarks.cases` does this with whole studies."""
    model = casebook_of(study, None).entries.order_by("place")[0]

    def queries_at(cases):
        had, text = study.cases.count(), "What helps?"
        rows = [(study.pk, f"copy-{n}", n + 1, "g", text) for n in range(had, cases)]
        insert(Case, ("study", "label", "number", "group", "question"), rows)
        new = study.cases.filter(entries=None).values_list("pk", "label", "number", "number")
        same = 0, 0, model.tags, "helps", '{"label": "copy"}'
        names = "book case label place label_place severity disagreement tags words judged"
        insert(CaseEntry, names.split(), [(model.book_id, *row, *same) for row in new])
        with noting_statements() as noted:
            page = get("?search=helps&harm=severe&page=2")
        assert f"of {cases - 5:,}" in page
        return len(noted)

    get()
    assert queries_at(34) == queries_at(8_334)
