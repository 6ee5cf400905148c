from argparse import Namespace

from celery import signals

from frontend.management.background import BackgroundCommand


class Command(BackgroundCommand):
    signs_of_life = (signals.beat_init, signals.after_task_publish)

    def run(self, options: Namespace) -> None:
        self.run_celery(options, "beat")
