"""What a key holder may still say of the systems once the study is open."""

from collections.abc import Mapping

from annotate.errors import Refusal
from cases import access, key
from cases.blinding.runs import request_run
from cases.models import Member, Study
from cases.protocol import SystemFacts, SystemSnapshot
from cases.studies.changes import record
from reviews.protocol.document import Protocol
from reviews.setup.drafting import describe_systems
from reviews.setup.giveaways import refuse_giveaways


def describe(study: Study, actor: Member | None, systems: Mapping[str, SystemFacts]) -> None:
    """As far as the study's state allows."""
    if study.state == Study.State.DRAFT:
        describe_systems(study, actor, systems)
    else:
        give_snapshots(study, actor, systems)


def give_snapshots(study: Study, actor: Member | None, systems: Mapping[str, SystemFacts]) -> None:
    """To systems that have none. Whatever else is given must be as it is sealed."""
    with access.acting(actor, access.holds_key, study, Study.State.OPEN) as study:
        sealed = key.sealed_systems(study)
        if unknown := systems.keys() - sealed.keys():
            raise Refusal(f"The study has no system named {', '.join(sorted(unknown))}.")
        new = {name: given for name, given in systems.items() if _adds(name, given, sealed[name])}
        if not new:
            raise Refusal("This gives no system a snapshot that it lacks.")
        for name, given in new.items():
            key.seal_snapshot(study, name, given)
        refuse_giveaways(study, Protocol.stored(study.protocol))
        request_run(study)  # An answer may name the version.
        record(study, actor, "systems.described")


def _adds(name: str, given: SystemFacts, sealed: SystemFacts) -> bool:
    differing = {f for f in given.model_fields_set if getattr(given, f) != getattr(sealed, f)}
    if fixed := differing - SystemSnapshot.model_fields.keys():
        raise Refusal(f"{name}: {', '.join(sorted(fixed))} cannot change in an open study.")
    if differing and sealed.snapshot:
        raise Refusal(
            f"{name} has its snapshot, which cannot change after the launch. A new model version "
            "is a new system: import its answers under a name of its own."
        )
    return bool(differing)


def count_without_snapshot(study: Study) -> int:
    """Clinicians need none. A count names nobody, so a blind coordinator may see it."""
    systems = key.sealed_systems(study).values()
    return sum(not facts.snapshot and facts.kind != "clinician" for facts in systems)
