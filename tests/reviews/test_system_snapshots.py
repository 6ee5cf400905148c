import re
from datetime import date

import pytest

from adjudication.lifecycle.closing import lock_study
from annotate.audit.models import AuditEntry
from annotate.errors import NotFound, Refusal
from cases import key
from cases.protocol import SystemFacts
from reviews.setup.additions import add_answers
from reviews.setup.launch import Team
from reviews.setup.system_facts import give_snapshots
from tests.frontend.api.calls import Program
from tests.support.studies import SYSTEMS, answer_file, coordinator, key_holder, open_study, sign_in

pytestmark = pytest.mark.django_db
ZEBRA, OKAPI, TAPIR = SYSTEMS


@pytest.fixture
def study():
    team = Team(blind_coordinator=True)
    return open_study(answer_file(1), team=team, systems={ZEBRA: {"temperature": 0}})


def snapshots(study):
    return {name: facts.snapshot for name, facts in key.sealed_systems(study).items()}


def test_after_the_launch_only_a_missing_snapshot_can_be_given_and_only_until_the_lock(study):
    new = SystemFacts(version="v2")
    for given, refusal in [
        ({OKAPI: new, ZEBRA: new}, "A new model version is a new system"),
        ({ZEBRA: SystemFacts(temperature=None)}, "A new model version is a new system"),
        ({OKAPI: SystemFacts(version="v2", baseline=True)}, "baseline cannot change"),
        ({OKAPI: SystemFacts(version=" ")}, "gives no system a snapshot"),
        ({TAPIR: new}, "no system named"),
    ]:
        with pytest.raises(Refusal, match=refusal):
            give_snapshots(study, key_holder(study), given)
    with pytest.raises(NotFound):
        give_snapshots(study, coordinator(study), {OKAPI: new})
    lock_study(study, None, "Stopped.")
    with pytest.raises(Refusal, match="locked"):
        give_snapshots(study, key_holder(study), {OKAPI: new})
    assert snapshots(study) == {ZEBRA: {"temperature": 0}, OKAPI: {}}


def test_the_api_gives_a_snapshot_and_the_log_holds_none_of_it(study):
    program, address = Program(key_holder(study)), f"studies/{study.slug}/systems"
    given = {"version": "v2", "prompt": "Be brief.", "tools": "None", "date": "2026-03-01"}
    both = [{"name": ZEBRA, "temperature": 0}, {"name": OKAPI, **given}]
    program.ask("put", address, {"systems": both})
    assert given.items() <= program.get(address)["results"][0].items()
    assert key.sealed_systems(study)[OKAPI].date == date(2026, 3, 1)
    assert AuditEntry.objects.get(action="systems.described").details == {}


def test_the_page_describes_the_system_that_it_showed_though_another_has_joined(study):
    client, address = sign_in(key_holder(study)), f"/studies/{study.slug}/systems/"
    [form] = re.findall(r'name="action" value="(\w+)"', client.get(address).text)
    add_answers(study, None, answer_file(1, (ZEBRA, OKAPI, "Antelope")))
    client.post(address, {"action": form, f"{form}-version": "v2"})
    again = client.post(address, {"action": form, f"{form}-version": "v3"})
    assert "is a new system: import" in again.text
    assert snapshots(study) == {ZEBRA: {"temperature": 0}, OKAPI: {"version": "v2"}, "Antelope": {}}
