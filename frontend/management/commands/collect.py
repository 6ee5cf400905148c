import sys
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from adjudication.external.collecting import take_a_turn
from annotate.errors import Refusal
from annotate.wording import counted, money
from cases.models import Study
from frontend.management.files import read_text
from frontend.management.study_command import StudyCommand, finish_blinding
from reviews.batches.storing_plans import make_and_store, plans_to_make
from reviews.collecting import steering
from reviews.collecting.listing import list_from_toml, require_endpoints
from reviews.collecting.owed import estimate
from reviews.collecting.watching import CollectionProgress, progress_of
from reviews.models.respondent_kinds import Kind


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--list", metavar="FILE", type=Path, help="TOML: [systems], [encounter] or [judges]")
        add("--judges", action="store_true", help="ask the judges, and not the systems")
        add("--cap", metavar="AMOUNT", type=float, help="pause before spending more")
        add("--yes", action="store_true", help="the cases may be sent; without it, it asks")
        add("--with-hidden", action="store_true", help="the hidden cases may be sent too")
        ending = parser.add_mutually_exclusive_group().add_argument
        ending("--pause", action="store_true", help="begin no more calls for now")
        ending("--finish", action="store_true", help="ask nothing more, and seal what has come")

    def run_on(self, study: Study, options: Namespace) -> None:
        kind = Kind.JUDGES if options.judges else Kind.MODELS
        if options.list:
            list_from_toml(study, None, read_text(options.list), str(options.list))
        last = progress_of(study, None, kind)
        if options.pause:
            if not (last and last.is_under_way):
                raise Refusal("No collection is under way.")
            steering.pause(study, None, kind)
            self.say("Paused.")
            return
        if options.finish:
            steering.finish(study, None, kind)
        elif not (last and last.is_under_way):
            if not self._start(study, kind, options):
                return
        elif last.state != "sealing":
            require_endpoints()
            steering.resume(study, None, kind, options.cap)
        try:
            self._sum_up(study, self._follow(study, kind))
        except KeyboardInterrupt:
            steering.pause(study, None, kind)  # Or a server would carry on.
            raise

    def _start(self, study: Study, kind: Kind, options: Namespace) -> bool:
        require_endpoints()
        if kind == Kind.JUDGES:
            finish_blinding(self, study)
        if not (found := estimate(study, None, kind)).calls:
            self.say("There is nothing to ask. Add cases with `add`, and models with --list.")
            return False
        self.tell(
            f"{counted(found.calls, found.unit)} should cost about {money(found.likely)}, and up "
            f"to {money(found.most)}. Case text will leave this computer for "
            f"{', '.join(found.hosts)}."
        )
        if found.hidden_cases:
            fate = "are sent too" if options.with_hidden else "stay here, without --with-hidden"
            self.tell(f"Hidden cases, of which there are {found.hidden_cases:,}, {fate}.")
        if not (
            options.yes
            or (sys.stdin.isatty() and input("Send them? [y/N] ").lower() in ("y", "yes"))
        ):
            raise Refusal("Nothing was sent. To send them, add --yes.")
        steering.start(
            study,
            None,
            kind,
            cap=options.cap,
            with_hidden=options.with_hidden,
            agreed_to=found.terms,
        )
        return True

    def _follow(self, study: Study, kind: Kind) -> CollectionProgress:
        """It does the work itself, unless a server or a worker has taken it."""
        show = self.progress("Collecting")

        def look() -> CollectionProgress:
            progress = progress_of(study, None, kind)
            assert progress
            show(progress.done, progress.total)
            return progress

        while (progress := look()).state in ("running", "sealing"):
            for plan in plans_to_make().filter(batch__study=study):  # Sealing waits for it.
                make_and_store(plan.pk)
            if not take_a_turn(study.pk, look):
                time.sleep(0.5)
        return progress

    def _sum_up(self, study: Study, progress: CollectionProgress) -> None:
        self.say(
            f"{progress.done:,} of {counted(progress.total, progress.unit)}: "
            f"{progress.outcomes or 'none'}. Spent: {money(progress.spent)}."
        )
        for fault in progress.faults:
            self.tell(fault)
        if progress.unreadable:
            self.say(f"{counted(progress.unreadable, 'verdict')} could not be read.")
        if progress.state != "finished":
            raise Refusal(
                f"It is {progress.state}. {progress.paused_because} Run the command again to go "
                "on, with --cap for a new cap, or with --finish to keep what has come."
            )
        finish_blinding(self, study)
