from argparse import ArgumentParser, Namespace

from django.conf import settings

from annotate.errors import Refusal
from annotate.operations.data_folder import prepare_data_folder
from frontend.management.serving import ServingCommand

_MOST_PROCESSES = 64


class Command(ServingCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--processes", metavar="N", type=int, default=1, help="default: 1; more need Redis"
        )

    def run(self, options: Namespace) -> None:
        if not 1 <= options.processes <= _MOST_PROCESSES:
            raise Refusal(f"--processes must be from 1 to {_MOST_PROCESSES}.")
        if options.processes > 1 and not settings.REDIS_URL:
            raise Refusal("Several processes need REDIS_URL, and a worker that they share.")
        listener = self.listen(options)
        prepare_data_folder()
        self.serve(listener, options.host, processes=options.processes)
