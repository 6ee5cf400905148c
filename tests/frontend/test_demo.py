import io
import re
from html import unescape
from zipfile import ZipFile

import pytest
from PIL import Image

from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from frontend.demo.studies import finished_demo, next_round_demo, open_demo
from frontend.reporting.maps import seen_by
from tests.adjudication.exports.file_text import text_in
from tests.support.built_once import built_once
from tests.support.studies import coordinator, sign_in

pytestmark = pytest.mark.django_db
HOME = "/studies/demo-finished/"
PLANTED = [f"demo-{n:02}" for n in (1, 3, 9, 20, 21, 25)]


@pytest.fixture
@built_once
def study():
    return finished_demo(open_demo())


@pytest.fixture
def client(study):
    return sign_in(coordinator(study))


def test_the_severe_findings_are_the_planted_mistakes_with_their_passages(study):
    report = compute_report(take_snapshot(study, None))
    findings = {finding.case: finding for finding in report.safety.questions[0].findings}
    assert sorted(findings) == PLANTED
    assert not report.decision.ratings_changed
    assert {finding.system for finding in findings.values()} == {"Cedar"}
    assert findings["demo-21"].passages[0].quote == "Both can be taken"


def test_the_pdf_is_short_unless_it_is_asked_for_in_full(client):
    short, full, word = (
        b"".join(client.get(f"{HOME}export.{kind}")) for kind in ("pdf", "pdf?full", "docx")
    )
    assert len(re.findall(rb"/Type\s*/Page\b", short)) <= 7
    assert [("Bootstrap seed" in text_in(each)) for each in (short, full, word)] == [0, 1, 0]
    for each in (short, word):
        assert all(part in text_in(each) for part in ("Aster is the best", "Methods", "Safety"))


def test_each_link_of_the_report_finds_the_count_that_it_showed(client):
    page = client.get(f"{HOME}report/").text
    counts = re.findall(r'<a class="count" href="\.\./(.*?)">(.*?)</a>', page)
    assert len(counts) > 300
    for address, said in counts:
        found, shown = client.get(HOME + address, follow=True).text, said.split()[0]
        if said.startswith("demo-"):
            assert f">Case <bdi>{said}</bdi></h1>" in found
            continue
        assert re.search(r'id="total">(.*?)<', found)[1] == shown, address
        rows = [int(n) for n in re.findall(r'counts">(\d+)<', found)]
        assert len(rows) == 25 or sum(rows) == int(shown), address  # A page has 25.
    bars = re.findall(r'<td class="plot"[^>]*>(?:<a href="\.\./(.*?)")?', page)
    assert len(bars) > 20
    assert set(bars) <= {address for address, _ in counts}

    [harm] = re.findall(r'Severe harm was recorded in <a class="count" href="\.\./(.*?)"', page)
    assert sorted(set(re.findall(r"demo-\d\d", client.get(HOME + harm).text))) == PLANTED
    narrowed = client.get(f"{HOME}{harm}&search=loperamide").text
    assert set(re.findall(r"demo-\d\d", narrowed)) == {"demo-20"}
    gone = client.get(f"{HOME}cases/?count=%00").text
    assert "no longer has that count" in gone
    assert "demo-01" not in gone


def test_each_plot_downloads_as_svg_and_png(client):
    page = client.get(f"{HOME}report/").text
    names = re.findall(r'href="(plot-\d+)\.svg"', page)
    assert len(names) == page.count('<th class="plot"') + page.count("<figure>")
    first = unescape(client.get(f"{HOME}report/{names[0]}.svg").text)
    assert all(f">{system}<" in first for system in ("Aster", "Birch", "Cedar"))
    assert all(said in first for said in ("Which answer is better?", "A simulation."))
    last = client.get(f"{HOME}report/{names[-1]}.png")
    assert Image.open(io.BytesIO(last.content)).width > 1500
    assert client.get(f"{HOME}report/plot-{len(names) + 1}.svg").status_code == 404
    archive = ZipFile(io.BytesIO(b"".join(client.get(f"{HOME}export.plots"))))
    assert {*archive.namelist()} == {f"{name}.{kind}" for name in names for kind in ("svg", "png")}
    assert archive.read(f"{names[-1]}.png") == last.content


def test_the_map_has_what_the_looks_decided_and_the_next_round(study, client):
    next_round_demo(study)
    assert client.get("/map/").text.count(">Simulation<") == 2 * 4  # each row, and its one result
    found = {result.finding.system.name: result.finding for result in seen_by(None).results}
    standings = [found[name].standing for name in ("Aster 2", "Aster", "Birch", "Cedar")]
    assert standings == ["Accepted", "Best of 3", "Rank 2 of 3", "Rank 3 of 3"]
    assert found["Cedar"].severe_cases == len(PLANTED)
