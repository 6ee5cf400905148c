from argparse import Namespace

from annotate.operations.data_folder import go_on_without_the_key
from frontend.management.base import DataCommand


class Command(DataCommand):
    def run(self, options: Namespace) -> None:
        go_on_without_the_key()
        self.say(
            "The installation goes on with its present secret key. Passwords and single sign-on "
            "still work. Anyone else needs a new link: `annotate links STUDY --member NAME`."
        )
