"""Finishes a release's open study in the installation that the environment names.

It is a program of its own, since the tests' database is already up to date.
"""

import sys
from pathlib import Path
from random import Random

import django
from django.core.management import call_command


def export(study, kind, path):
    call_command("export", study, format=kind, out=path)


def finish_the_open_study():
    from adjudication.lifecycle.simulation import noisy_rater, simulate
    from cases.models import Study
    from reviews.models import Assignment
    from tests.released.studies import QUALITY
    from tests.support.studies import sweep

    assert Assignment.objects.filter(draft__icontains="Half a thought").exists()
    study, chance = Study.objects.get(slug="open"), Random(1)
    sweep()
    call_command("batch", "open", cases=2)
    simulate(study, noisy_rater(QUALITY, 0.6, chance), chance)
    call_command("lock", "open")  # Without a reason, it refuses while any work is left.
    call_command("unblind", "open")


def unlock_the_finished_study():
    """7f1b0d9 took no notice of the flags on its repeats, or of an exclusion."""
    from adjudication.models import Dispute
    from adjudication.report import compute_report
    from adjudication.snapshot.build import take_snapshot
    from cases.models import Study

    study = Study.objects.get(slug="finished")
    flagged = Dispute.objects.filter(item__plan__batch__study=study, harm=True, settled_at=None)
    [harm] = compute_report(take_snapshot(study, None)).safety.questions
    # Six answers were flagged on a repeat, and one's verdict rested on the excluded reviewer.
    assert [finding.resolved for finding in harm.findings].count(False) == 7
    assert not flagged.exists()
    call_command("unlock", "finished", reason="To hear a flag.")
    assert flagged.exists()
    call_command("lock", "finished", reason="That is all.")
    call_command("unblind", "finished")


if __name__ == "__main__":
    django.setup()
    out, *backup = map(Path, sys.argv[1:])
    if backup:
        call_command("restore", *backup)
    for study in ("finished", "exam", "open"):
        export(study, "csv", out / f"{study}.csv")
    finish_the_open_study()
    export("open", "csv", out / "open-at-the-end.csv")
    for study in ("finished", "exam", "open"):
        export(study, "answers", out / f"{study}-answers.csv")
        export(study, "bundle", out / f"{study}.zip")
        call_command("verify", out / f"{study}.zip")
    unlock_the_finished_study()
    export("finished", "bundle", out / "unlocked.zip")
    call_command("verify", out / "unlocked.zip")
