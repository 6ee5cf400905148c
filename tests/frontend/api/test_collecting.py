import pytest
import tomli_w
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.frontend.api.calls import Program
from tests.reviews.collecting.conftest import endpoint  # noqa: F401
from tests.reviews.collecting.studies import FREE, sealed, work
from tests.reviews.encounters.clinic import diagnose, draft, order, playing
from tests.support.studies import SYSTEMS, coordinator, open_study

pytestmark = pytest.mark.django_db


def test_a_program_prices_lists_and_collects(endpoint):  # noqa: F811
    study = draft(prices=None)
    program, at = Program(coordinator(study)), f"studies/{study.slug}"
    prices = {"region": "Here", "date": "2027-01-01", "currency": "EUR", "tests": {"Lipase": 15}}
    assert program.ask("put", f"{at}/prices", prices) == {"prices": prices}
    encounter = {"budget": 10, "patient": FREE | {"model": "patient"}}
    listed = {"systems": {"Birch": FREE | {"model": "birch"}}, "encounter": encounter}
    found = program.post(f"{at}/respondents", {"toml": tomli_w.dumps(listed)})
    assert (found["systems"][0]["name"], found["encounter"]["max_turns"]) == ("Birch", 20)

    assert program.refused("post", f"{at}/collection", {"agreed_to": "other terms"})[0] == 409
    terms = program.get(f"{at}/collection")["estimate"]["terms"]
    program.post(f"{at}/collection", {"agreed_to": terms})
    program.ask("patch", f"{at}/collection", {"action": "pause"})
    playing(endpoint, birch=[order("lipase"), diagnose("Colic")])
    assert (work(study).state, endpoint.asked) == ("paused", [])
    program.ask("patch", f"{at}/collection", {"action": "resume"})
    work(study)
    assert program.get(f"{at}/collection")["progress"]["outcomes"] == "1 answered"
    assert sealed()["c0", "Birch"].origin["encounter"]["limit"] == "budget"


def test_a_program_imports_a_judges_verdicts():
    study = open_study()
    program, at = Program(coordinator(study)), f"studies/{study.slug}/judges"
    rows = f"case,system_a,system_b,verdict\nCASE-CANARY-0,{SYSTEMS[0]},{SYSTEMS[1]},A\n"
    facts = {
        "name": "J",
        "version": "1",
        "prompt": "Judge.",
        "temperature": 0,
        "rubric_version": "1",
    }
    for preview, judges in ((True, []), (False, [facts])):
        file = SimpleUploadedFile("verdicts.csv", rows.encode())
        assert (
            "1 verdict," in program.post(at, facts | {"file": file, "preview": preview})["summary"]
        )
        assert program.get(at)["results"] == judges
