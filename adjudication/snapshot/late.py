"""Marks the systems that the registration's commitment does not cover."""

from collections.abc import Collection
from dataclasses import replace

from adjudication.snapshot.tables import LateSystems, Snapshot


def with_late_systems(snapshot: Snapshot, launched: Collection[str]) -> Snapshot:
    """`launched` are the systems of the launch, called as the snapshot calls them."""
    present = {row.system for row in snapshot.answers} | {r.system for r in snapshot.other_answers}
    late = sorted(name for name in present if name is not None and name not in launched)
    named = snapshot.study.systems_shown == "names"
    return replace(snapshot, late_systems=LateSystems(len(late), tuple(late) if named else ()))
