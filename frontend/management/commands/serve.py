from argparse import Namespace

from annotate.data_folder import prepare_data_folder
from frontend.management.serving import ServingCommand


class Command(ServingCommand):
    def run(self, options: Namespace) -> None:
        listener = self.listen(options)
        prepare_data_folder()
        self.serve(listener, options.host)
