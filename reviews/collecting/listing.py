"""The key holder's list of the systems and judges that the study asks."""

import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

from django.conf import settings

from annotate.errors import Refusal, or_not_found
from cases import access, key
from cases.importing import runs
from cases.models import Member, Study
from cases.protocol import Label, Section, SystemFacts, validate
from cases.studies.changes import UNLOCKED, changing, record
from cases.tables.limits import NAME_CHARACTERS
from cases.tables.problems import quoted
from cases.tables.table import folded
from reviews.collecting.encounter_rules import list_rules
from reviews.collecting.settings import (
    MENDABLE,
    CallSettings,
    EncounterSettings,
    JudgeSettings,
    ModelSettings,
)
from reviews.models.collecting import Collection, Respondent
from reviews.models.respondent_kinds import Kind
from reviews.protocol.document import Protocol
from reviews.setup.additions import facts_of_new_systems
from reviews.staffing.collections import unfinished, with_a_reply


class _Listed(Section):
    systems: dict[Label, ModelSettings] = {}
    judges: dict[Label, JudgeSettings] = {}
    encounter: EncounterSettings | None = None


def require_endpoints() -> None:
    if not settings.ENDPOINTS:
        raise Refusal("No model can be asked until ANNOTATE_ENDPOINTS lists where cases may go.")


def list_from_toml(study: Study, actor: Member | None, text: str, source: str) -> None:
    """All of it is listed, or none."""
    try:
        list_models(study, actor, tomllib.loads(text), source)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refusal(f"{source} is not TOML: {error}.") from error


def list_models(
    study: Study, actor: Member | None, document: Mapping[str, Any], source: str
) -> None:
    """Its `encounter`, and its `systems` and `judges`. A model may be mended until it replies."""
    access.require(actor, access.holds_key, study)
    listed = validate(_Listed, document, source)
    with changing(study.pk, *UNLOCKED) as study:
        if listed.encounter:
            require_endpoints()
            list_rules(study, actor, listed.encounter)
        for name, system in listed.systems.items():
            if not _mend_if_listed(study, actor, Kind.MODELS, name, system):
                check_new_system(study, name)
                _store(study, actor, Kind.MODELS, name, system)
        for name, judge in listed.judges.items():
            if not _mend_if_listed(study, actor, Kind.JUDGES, name, judge):
                _check_judge(study, name, judge)
                _store(study, actor, Kind.JUDGES, name, judge)


def unlist(actor: Member, respondent_id: int) -> None:
    """Only one that has given nothing, so that no result can be made to disappear."""
    with access.acting(actor, access.holds_key, actor.study, *UNLOCKED) as study:
        listed = Respondent.objects.filter(study=study, pk=respondent_id).exclude(kind=Kind.PEOPLE)
        respondent = or_not_found(listed.first())
        if respondent.calls.filter(collection__in=unfinished(study)).exists():
            raise Refusal(f"{respondent.name} is being asked. Finish or discard that first.")
        if has_replied(respondent):
            raise Refusal(f"{respondent.name} has replied, so it stays in the study.")
        respondent.delete()
        record(study, actor, "respondent.removed")


def has_replied(respondent: Respondent) -> bool:
    return with_a_reply(respondent.calls.all()).exists()


def check_new_system(study: Study, name: str) -> None:
    if Protocol.stored(study.protocol).form.case_alone:
        raise Refusal("This study shows no answers, so it collects none.")
    asked = Respondent.objects.filter(study=study).exclude(kind=Kind.JUDGES)
    if folded(name) in map(folded, (*key.names_to_remove(study), *(r.name for r in asked))):
        raise Refusal(f"The study has a system named {name}. A new version takes a new name.")
    facts_of_new_systems(study, [name], None, (), {name: SystemFacts()})


def check_sealable(study: Study, systems: Iterable[Respondent]) -> None:
    """Before anything is paid for. The study may have changed since they were listed."""
    listed = {each.name: ModelSettings.stored(each.settings) for each in systems}
    facts_of_new_systems(study, listed, None, (), dict.fromkeys(listed, SystemFacts()))
    last_run = max(given.runs for given in listed.values())
    for label in study.cases.values_list("label", flat=True):
        if not runs.is_variant(label) and len(runs.label_for(label, last_run)) > NAME_CHARACTERS:
            raise Refusal(f"The case id {quoted(label)} is too long to have a run's number added.")


def check_judgeable(study: Study, protocol: Protocol, own_system: str) -> None:
    if protocol.pairwise and not any(q.is_preference for q in protocol.form.questions):
        raise Refusal("A judge of pairs needs a form with a preference question.")
    if not (protocol.pairwise or protocol.analysis.passes):
        raise Refusal(
            "First say in the protocol, with analysis.passes, which answers experts pass."
        )
    if own_system and own_system not in key.names_to_remove(study):
        raise Refusal(f"The study has no system named {own_system}.")


def _check_judge(study: Study, name: str, judge: JudgeSettings) -> None:
    if study.state != Study.State.OPEN:
        raise Refusal("A judge answers the form as it is registered, so launch the study first.")
    check_judgeable(study, Protocol.stored(study.protocol), judge.own_system)
    if study.judges.filter(name=name).exists():
        raise Refusal(f"The study has a judge named {name}. Give this one another name.")


def _mend_if_listed(
    study: Study, actor: Member | None, kind: Kind, name: str, given: CallSettings
) -> bool:
    require_endpoints()
    if given.endpoint not in settings.ENDPOINTS:
        raise Refusal(f"{name}: the endpoint must be one of {', '.join(settings.ENDPOINTS)}.")
    known = Respondent.objects.filter(study=study, kind=kind, name=name).first()
    if known is None or (before := type(given).stored(known.settings)) == given:
        return known is not None
    if has_replied(known):
        raise Refusal(f"{name} has replied, so its settings are frozen. Use a new name.")
    if asking := unfinished(study).filter(kind=kind).first():
        if asking.state != Collection.State.PAUSED:
            raise Refusal(f"{name} is being asked. Pause that first.")
        if given.model_dump(exclude=MENDABLE) != before.model_dump(exclude=MENDABLE):
            raise Refusal(
                "While a collection is under way, only the model, the temperature and the limit "
                "can change. Finish or discard it first."
            )
    known.change(settings=given.model_dump(mode="json"))
    record(study, actor, "respondent.mended", kind=kind.value)
    return True


def _store(study: Study, actor: Member | None, kind: Kind, name: str, given: Section) -> None:
    protocol = study.protocol if kind == Kind.JUDGES else None
    frozen = given.model_dump(mode="json")
    Respondent.objects.create(study=study, kind=kind, name=name, settings=frozen, protocol=protocol)
    record(study, actor, "respondent.listed", kind=kind.value)
