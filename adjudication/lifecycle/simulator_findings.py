"""Telling a study what clinicians found of its simulator, when their check is unblinded."""

from adjudication.snapshot.build import take_snapshot
from cases.models import Record, Study
from cases.studies.changes import changing, record
from reviews.setup.simulator_check import checked_by


def pass_on_findings(check: Study) -> None:
    """They go into that study's trail, from which its report and its bundle take them."""
    if not (checked := checked_by(check)):
        return
    # SciPy would slow every command.
    from adjudication.report.evaluations.rated import Rated

    rated = Rated.of(take_snapshot(check, None))
    shares = rated.ratio(rated.passes, dict.fromkeys(rated.passes, 1)) if rated.passes else {}
    found = [
        {"simulator": name, "faithful": int(s.count), "turns": int(s.total), "interval": s.ci}
        for name, s in shares.items()
        if s.total
    ]
    digest = check.records.filter(kind=Record.Kind.LOCK).latest("number").digest
    with changing(checked.pk):
        record(checked, None, "simulator.checked", check=check.slug, digest=digest, found=found)
