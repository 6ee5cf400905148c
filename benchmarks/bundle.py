"""Writing and verifying the evidence bundle of a large simulated study.

    python -m benchmarks.bundle [CASES]

8,334 cases make 100,008 reviews. Items are compared by the protocol's rules; disputes stay open.
"""

import subprocess
import sys
import time
from pathlib import Path

from benchmarks.installation import throwaway_installation
from benchmarks.studies import insert_reviews, planned_study


def prepare(cases: int) -> None:
    from adjudication.disputes.settling import reconsider_all
    from adjudication.lifecycle.closing import lock_study, unblind_by_command
    from cases.studies.changes import changing
    from reviews.models import Assignment, Item, Review
    from reviews.recording.ledger import record_imported

    study = planned_study(cases, "pairwise", min(200, max(12, cases // 40)), {})
    insert_reviews(study, Assignment.objects.all(), Item.objects.none())
    with changing(study.pk):
        record_imported(study, None, Review.objects.all())
        reconsider_all(study, list(Item.objects.all()))
    began = time.monotonic()
    lock_study(study, None, "It is a benchmark.")
    print(f"lock    {time.monotonic() - began:5.1f} s")
    unblind_by_command(study)


def timed(*arguments: str | Path) -> None:
    began = time.monotonic()
    command = [Path(sys.executable).with_name("annotate"), *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    print(f"{arguments[0]:8}{time.monotonic() - began:5.1f} s")


if __name__ == "__main__":
    with throwaway_installation():
        from django.conf import settings

        prepare(cases := int(sys.argv[1]) if sys.argv[1:] else 8_334)
        bundle = settings.DATA_FOLDER / "evidence.zip"
        timed("export", f"s{cases}", "--format", "bundle", "--out", bundle)
        timed("verify", bundle)
        print(f"{bundle.stat().st_size / 2**20:.0f} MB")
