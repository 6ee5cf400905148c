from argparse import Namespace

from adjudication.lifecycle.closing import unblind_by_command
from cases.models import Study
from frontend.management.study_command import StudyCommand


class Command(StudyCommand):
    def run_on(self, study: Study, options: Namespace) -> None:
        unblind_by_command(study)
        self.say("The study is unblinded. Its reports now name the systems.")
