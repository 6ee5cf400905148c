from argparse import ArgumentParser, Namespace

from celery import signals

from annotate.errors import Refusal
from frontend.management.background import BackgroundCommand


class Command(BackgroundCommand):
    signs_of_life = (signals.heartbeat_sent,)  # every two seconds, while it has the broker

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--processes", metavar="N", type=int, default=2, help="default: 2")

    def run(self, options: Namespace) -> None:
        if options.processes < 1:
            raise Refusal("--processes must be 1 or more.")
        alone = "--without-mingle", "--without-gossip"  # Workers have nothing to tell each other.
        self.run_celery(options, "worker", f"--concurrency={options.processes}", *alone)
