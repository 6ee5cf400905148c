from argparse import Namespace

from annotate.data_folder import prepare_data_folder
from cases.models import Study
from frontend.management.serving import ServingCommand


class Command(ServingCommand):
    def run(self, options: Namespace) -> None:
        listener = self.listen(options)
        prepare_data_folder()
        if not Study.objects.exists():
            self.tell("There are no studies here yet. `annotate start ANSWERS` opens one.")
        self.serve(listener, options.host)
