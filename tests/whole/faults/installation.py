"""The real processes of an installation, each of which can be killed and started again."""

import json
import os
import signal
import subprocess
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from uuid import uuid4

import redis
from aiosmtpd.controller import Controller

from tests.support.inbox import Inbox
from tests.support.services import free_port
from tests.whole.processes import BIN, annotate, environment, errors_in, serving

# What a database raises when it is away. Any other error in a page or a task fails the test.
OUTAGES = {"OperationalError", "InterfaceError", "SessionInterrupted"}
ALONE = ("--without-mingle", "--without-gossip")  # as in `annotate worker`, which names no queue


class Installation:
    """With neither `database` nor `broker`, it is one process on SQLite. `stack` ends it all."""

    def __init__(self, stack, folder, data, database=None, broker=None):
        self.stack, self.folder, self.data = stack, folder, data
        self.database, self.broker = database, broker
        self.port, self.mail_port, self.inbox = free_port(), free_port(), Inbox()
        self.settings = {
            "ANNOTATE_DATA": str(data),
            "ANNOTATE_SECRET_KEY": "0123456789abcdef" * 4,
            "ANNOTATE_SWEEP_SECONDS": "2",
            "ANNOTATE_URL": f"http://127.0.0.1:{self.port}",
            "EMAIL_URL": f"smtp://127.0.0.1:{self.mail_port}",
        }
        if database:
            self.settings["DATABASE_URL"] = database.url
        if broker:
            self.settings["REDIS_URL"] = broker.url
            self.relay = stack.enter_context(Relay(broker.url).running())

    def start_background(self):
        self.command("status")  # It makes the tables.
        self.worker = Celery(self, "worker", "--concurrency=2", *ALONE, "--queues", Relay.QUEUE)
        self.beat = Celery(self, "beat")

    def serve(self, *command):
        options = {"cwd": self.folder, "port": self.port, "expected": OUTAGES}
        self.web = self.stack.enter_context(serving(*command, **options, **self.settings))

    def command(self, *arguments):
        done = annotate(*arguments, cwd=self.folder, **self.settings)
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def mail_server(self):
        server = Controller(self.inbox, "127.0.0.1", int(self.mail_port))
        server.start()
        try:
            yield
        finally:
            server.stop()


class Celery:
    def __init__(self, site, *arguments):
        self.site, self.arguments = site, arguments
        self.log, self.process = site.folder / f"{arguments[0]}.log", None
        site.stack.callback(self.kill)
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [BIN / "celery", "--app", "annotate", *self.arguments],
                cwd=self.site.folder,
                env=environment(**self.site.settings, CELERY_SKIP_CHECKS="1"),  # as ours do
                stdout=log,
                stderr=log,
                process_group=0,
            )

    def kill(self):
        """With its children."""
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def is_well(self):
        return self.process.poll() is None and errors_in(self.log, "celery.app.trace") <= OUTAGES


class Relay:
    """Stands between the senders' queue and the worker's, and passes on each message twice.

    Both copies arrive in one step, so the worker's two processes start on them together.
    """

    QUEUE = "doubled"

    def __init__(self, url):
        self.redis = redis.Redis.from_url(url, socket_timeout=1, retry=None)
        self.doubled, self.holding = Counter(), threading.Lock()

    @contextmanager
    def running(self):
        stopping = threading.Event()

        def run():
            while not stopping.wait(0.03):
                with self.holding, suppress(redis.RedisError):
                    while message := self.redis.rpop("celery"):
                        self.redis.lpush(self.QUEUE, _copy(message), _copy(message))
                        self.doubled[_task_of(message)] += 1

        thread = threading.Thread(target=run)
        thread.start()
        try:
            yield self
        finally:
            stopping.set()
            thread.join()

    def held(self):
        return [_task_of(message) for message in self.redis.lrange("celery", 0, -1)]

    def is_idle(self):
        return not self.redis.exists("celery", self.QUEUE)


def _copy(message):
    copy = json.loads(message)
    copy["properties"]["delivery_tag"] = str(uuid4())
    return json.dumps(copy)


def _task_of(message):
    return json.loads(message)["headers"]["task"]
