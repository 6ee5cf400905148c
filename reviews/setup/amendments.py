from typing import Any

import tomli_w

from annotate.errors import Refusal
from cases import access, key
from cases.blinding.runs import bears_on_blinding, request_run
from cases.models import Member, Record, Study
from cases.records import make_record
from cases.studies.changes import changing, record, stated
from reviews.models import Amendment, Assignment, Profile, Restatement
from reviews.protocol.case_needs import check_cases
from reviews.protocol.document import Protocol, read_protocol
from reviews.setup.giveaways import refuse_giveaways
from reviews.setup.purposes import placing_in
from reviews.staffing.collections import has_judges
from reviews.staffing.slots import cancel, search_again

# What has been planned or normalised would no longer mean the same.
_FIXED = (
    ("exam", "question"),
    ("study", "pilot"),
    ("form", "kind"),
    ("form", "case_alone"),
    ("blinding", "style"),
    ("blinding", "keep_courtesies"),
    ("planning", "same_case"),
    # These mean something only if they came before the data.
    ("analysis", "good_from"),
    ("analysis", "margins"),
    ("analysis", "subgroups"),
)
# Settings of a question that no reviewer sees.
_UNSEEN = {"key", "settle", "gap", "cutoff", "opposite_winners", "indicator"}


def protocol_text(study: Study) -> str:
    return as_toml(Protocol.stored(study.protocol))


def as_toml(protocol: Protocol) -> str:
    """With every section's settings but none of the questions' defaults."""
    document = protocol.model_dump(mode="json", exclude_none=True)
    document["form"]["questions"] = [question.as_written() for question in protocol.form.questions]
    for number, translation in enumerate(protocol.form.translations):
        document["form"]["translations"][number] = translation.model_dump(exclude_defaults=True)
    return tomli_w.dumps(document, multiline_strings=True)


def launched_with(study: Study) -> Protocol:
    first = study.amendments.first()
    return Protocol(**(first.before if first else study.protocol))


def amend(
    study: Study, actor: Member | None, text: str, reason: str, *, number: int | None = None
) -> Amendment:
    """`number` is the amendment that the caller means to make, so that none is overwritten."""
    access.require(actor, access.coordinates, study)
    file = read_protocol(text, "The protocol")
    if file.systems:
        raise Refusal("[systems] is sealed with the key, so an amendment cannot hold it.")
    reason = stated(reason, "the amendment")
    _check_aim(Protocol.stored(study.protocol), file.protocol)
    after = file.protocol.styled_like(Protocol.stored(study.protocol)).model_dump(mode="json")
    with changing(study.pk, Study.State.OPEN) as study:
        before, next_number = study.protocol, study.amendments.count() + 1
        if number not in (None, next_number):
            raise Refusal(f"Amendment {number} has been made since you opened this page.")
        sections = [name for name in after if after[name] != before.get(name)]
        _check(study, after, sections)
        check_cases(study, file.protocol)
        refuse_giveaways(study, file.protocol)
        amendment = study.amendments.create(
            number=next_number, reason=reason, sections=sections, before=before
        )
        study.change(protocol=after)
        _apply(study, sections)
        if placing_in(before) != placing_in(after):  # after an unlock, the later word counts
            Restatement.objects.filter(study=study).delete()
        if bears_on_blinding(before, after):
            request_run(study)
        record(study, actor, "protocol.amended", amendment=amendment.number, reason=reason)
        make_record(study, actor, Record.Kind.AMENDMENT, {"reason": reason, "protocol": after})
    return amendment


def _check(study: Study, after: dict[str, Any], sections: list[str]) -> None:
    if not sections:
        raise Refusal("This is the protocol that the study already has.")
    for section, setting in _FIXED:
        if after[section][setting] != study.protocol[section][setting]:
            why = _moved_mark(study.protocol, after, setting)
            raise Refusal(f"{why}{section}.{setting} cannot change in an open study.")
    _check_scales(study.protocol, after)
    if after["analysis"]["passes"] != study.protocol["analysis"]["passes"] and has_judges(study):
        raise Refusal("analysis.passes cannot change, since a model judge is scored by it.")
    if after["planning"]["pairs"] == "baseline" and key.baseline_system(study) is None:
        raise Refusal("No system was marked as the baseline when the study was opened.")


def _moved_mark(before: dict[str, Any], after: dict[str, Any], setting: str) -> str:
    """The form's editor shows no settings, so its user is told which question is meant."""
    if what := {"good_from": "pass mark", "margins": "margin"}.get(setting):
        old, new = (each["analysis"][setting] for each in (before, after))
        for question in before["form"]["questions"]:
            if old.get(question["name"]) != new.get(question["name"]):
                return (
                    f"The {what} of “{question['label']}” was fixed at the launch, so it stays, "
                    "and its question with it: "
                )
    return ""


def _check_aim(before: Protocol, after: Protocol) -> None:
    """Its error rate holds only for the aim, the question and the floor that were registered."""
    if after.design != before.design:
        raise Refusal("[design] is registered at the launch, so the aim cannot be amended.")
    if before.design is None:
        return
    if after.analysis.harm_tolerance != before.analysis.harm_tolerance:
        raise Refusal("analysis.harm_tolerance cannot change in a study with an aim.")
    if _what_looks_rest_on(before) != _what_looks_rest_on(after):
        also = ", on the questions of harm" * bool(before.analysis.harm_tolerance)
        raise Refusal(
            f"The aim rests on “{before.aimed.label}”{also} and on what is shown with the answers, "
            "so none of that can change in an open study."
        )


def _what_looks_rest_on(protocol: Protocol) -> object:
    form, has_floor = protocol.form, protocol.analysis.harm_tolerance
    asked = [q for q in form.questions if q is protocol.aimed or (has_floor and q.is_harm)]
    return [q.model_dump(exclude=_UNSEEN) for q in asked], form.show_reasoning, form.show_reference


def _check_scales(before: dict[str, Any], after: dict[str, Any]) -> None:
    """A pass mark or a margin is a number, and would mean something else on another scale."""
    planned = {*before["analysis"]["good_from"], *before["analysis"]["margins"]}
    old, new = ({q["name"]: q for q in each["form"]["questions"]} for each in (before, after))
    for name in sorted(planned & new.keys()):
        was, now = old[name], new[name]
        moved = any(
            a != b and a in now["options"]
            for a, b in zip(was["options"], now["options"], strict=False)
        )
        ends = (was[setting] != now[setting] for setting in ("favourable", "minimum", "maximum"))
        if moved or any(ends) or len(was["options"]) != len(now["options"]):
            raise Refusal(
                f"The plan has a pass mark or a margin for {name}, so its scale cannot change in "
                "an open study. Reword its options where they stand, or add another question."
            )


def _apply(study: Study, sections: list[str]) -> None:
    profiles = Profile.objects.filter(member__study=study)
    if "form" in sections:
        study.forms.create(version=study.forms.count() + 1, document=study.protocol["form"])
    if {"form", "training"} & set(sections):
        # Queued exercises are copies of the old ones. Those in training begin it again.
        training = Assignment.objects.filter(reviewer__study=study, item=None)
        cancel(training.to_do().filter(attempt__round__gt=0) | training.unbegun())
        for profile in profiles.filter(training=Profile.Training.BEGUN):
            profile.change(training=Profile.Training.DUE, round=profile.round + 1)
    if "panel" in sections:
        profiles.update(needs_recheck=True)
    search_again(study)
