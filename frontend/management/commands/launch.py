from argparse import ArgumentParser, Namespace

from django.db import transaction

from cases.models import Study
from cases.tables.problems import listed
from frontend.management.aim_options import add_aim_options, aimed_by, forecast_lines
from frontend.management.overlaps import overlap_lines
from frontend.management.study_command import PlanningCommand
from reviews.panel.invitations import without_a_link
from reviews.protocol.document import Protocol
from reviews.setup.aims import check_aim
from reviews.setup.drafting import change_settings, mark_baseline
from reviews.setup.launch import blind_for_launch, launch


class Command(PlanningCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--for-import", action="store_true", help="first reviews will come from a file"
        )
        parser.add_argument("--baseline", metavar="SYSTEM", help="the one to compare with")
        add_aim_options(parser)

    def run_on(self, study: Study, options: Namespace) -> None:
        before = Protocol.stored(study.protocol)
        if design := aimed_by(options, before).design:
            blind_for_launch(study, self.progress("Normalising"), rest_behind=options.preview)
        with transaction.atomic():
            if options.baseline:
                mark_baseline(study, None, options.baseline)
            if design and design != before.design:
                change_settings(study, None, {"design": design.model_dump()})
                study.refresh_from_db()
            check_aim(study, Protocol.stored(study.protocol))
            # Only `study` keeps a preview's options, and the simulation holds no lock.
            transaction.set_rollback(bool(design and options.preview))
        if design:
            self.say("\n".join(forecast_lines(study)))
            if options.preview:
                self.say("The draft is as it was. The same command without --preview opens it.")
                return
        for line in overlap_lines(study):
            self.tell(line)
        study = launch(
            study,
            self.progress("Normalising"),
            preview=options.preview,
            deadline=options.deadline,
            for_import=options.for_import,
        )
        self.say("The study is open.")
        self.finish_plan(study)
        if unlinked := without_a_link(study, None):
            names = listed([member.name for member in unlinked], 5)
            self.tell(f"No sign-in link yet: {names}. See `annotate links {study.slug}`.")
