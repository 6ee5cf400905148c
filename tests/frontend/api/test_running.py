import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from cases.models import Member
from tests.adjudication.evidence.bundles import sha256
from tests.frontend.api.calls import PASSWORD, Program
from tests.support.studies import answer_file, coordinator, open_study, sweep

pytestmark = pytest.mark.django_db

UNCLEAR = b"n,ask,ZEBRA,OKAPI\n1,Why?,Rest now.,Since `okapi` gives 5 mg.\n2,How?,Walk.,Swim.\n"


def test_a_draft_goes_from_an_unclear_file_to_a_released_batch_and_then_away():
    boss = Program(coordinator(open_study(answer_file(1))), with_password=True)
    slug = boss.post("studies", {"template": "pairwise", "title": "Round 2"})["slug"]
    base = f"studies/{slug}"

    def finished(job):
        assert job["state"] == "running"
        sweep("reviews", "cases")
        return boss.get(job["url"])

    assert boss.refused("post", f"{base}/launch") == (409, "refused")
    job = finished(boss.post(f"{base}/uploads", {"files": SimpleUploadedFile("a.csv", UNCLEAR)}))
    assert (job["state"], bool(job["problems"])) == ("failed", True)
    upload, columns = job["result"], {"case": "n", "question": "ask", "systems": ["ZEBRA", "OKAPI"]}
    assert finished(boss.ask("put", f"{upload}/columns", columns))["state"] == "done"
    assert boss.get(upload)["preview"]["answers"] == 4
    finished(boss.post(f"{upload}/commit"))

    [held] = boss.get(f"{base}/answers?held=true")["results"]
    answer = f"{base}/answers/{held['id']}"
    assert boss.get(answer)["original"] == "Since `okapi` gives 5 mg."
    edit = {"version": held["version"], "text": "Since it gives 5 mg.", "reason": "A name."}
    assert boss.post(f"{answer}/edit", edit)["state"] == "ready"
    assert boss.refused("post", f"{answer}/edit", edit) == (409, "refused")
    sweep("cases")

    twice = {"people": [{"name": "Ana"}, {"name": "ana"}]}
    assert boss.refused("post", f"{base}/members", twice) == (409, "refused")
    ana = {"name": "Ana", "specialties": ["Cardiology"], "years_in_practice": 0, "capacity": 9}
    ana |= {"conflicts": ["University of California, Davis"]}
    boss.post(f"{base}/members", {"people": [ana, {"email": "ben@example.org"}, {"name": "Cleo"}]})
    profile = vars(Member.objects.get(name="Ana").profile) | {"name": "Ana"}
    assert {name: profile[name] for name in ana} == ana
    boss.ask("patch", f"{base}/protocol", {"planning": {"repeat_share": 0}})
    assert boss.get(f"{base}/checklist")["blocked"] is False

    batch = finished(boss.post(f"{base}/launch", {"preview": True}))["result"]
    assert (boss.get(batch)["planned"]["items"], boss.get(batch)["released"]["items"]) == (2, 0)
    assert boss.post(f"{batch}/release")["released"]["items"] == 2
    assert boss.get(f"{base}/progress")["counts"]["reviews_left"] == 4

    signed = {"reason": "A trial.", "password": PASSWORD}
    assert boss.refused("post", f"{base}/lock", signed | {"password": "A guess"})[0] == 403
    steps = ("lock", "unlock", "lock")
    assert [boss.post(f"{base}/{s}", signed)["state"] for s in steps] == [
        "locked",
        "open",
        "locked",
    ]
    *_, last = records = boss.get(f"{base}/records")["results"]
    assert [record["kind"] for record in records] == ["registration", "lock", "lock"]
    assert sha256(boss.send("get", f"{base}/records/3").text) == last["digest"]
    assert boss.refused("post", f"{base}/delete", {"confirmation": slug}) == (409, "refused")
    boss.ask("put", f"{base}/archive")
    assert [each["title"] for each in boss.get("studies?archived=true")["results"]] == ["Round 2"]
    boss.post(f"{base}/delete", {"confirmation": slug})
    assert boss.refused("get", base) == (404, "not_found")
