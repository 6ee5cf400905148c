"""What `worker` and `beat` share: the start-up checks, then Celery's own program."""

import logging
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from celery.utils.dispatch import Signal
from django.conf import settings
from django.db import connection

from annotate.celery import app
from annotate.errors import Refusal
from annotate.operations.data_folder import prepare_data_folder
from annotate.operations.json_logs import log_what_python_prints
from frontend.management.base import AnnotateCommand

logger = logging.getLogger(__name__)


class BackgroundCommand(AnnotateCommand):
    signs_of_life: tuple[Signal, ...]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--pulse", metavar="FILE", type=Path, help="touched while it works, for a health check"
        )

    def run_celery(self, options: Namespace, program: str, *arguments: str) -> None:
        if not settings.REDIS_URL:
            raise Refusal(
                "This needs REDIS_URL. Without it, the server does its own background work."
            )
        prepare_data_folder()
        os.environ["CELERY_SKIP_CHECKS"] = "1"  # Ours have run. Django's would load the whole API.
        connection.close()  # A worker forks.
        if options.pulse:
            self._keep_touching(options.pulse)
        log_what_python_prints()
        logger.info("Starting the %s.", program)
        app.start(["--quiet", program, *arguments])

    def _keep_touching(self, pulse: Path) -> None:
        def touch(**_: Any) -> None:
            pulse.touch()

        try:
            touch()
            pulse.unlink()
        except OSError as error:
            raise Refusal(f"Cannot write {pulse}: {error.strerror}.") from error
        for sign in self.signs_of_life:
            sign.connect(touch, weak=False)
