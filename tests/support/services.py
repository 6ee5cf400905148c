"""Throwaway PostgreSQL and Redis servers on loopback, which a test may stop and start again."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


def wait_until(condition, what, every=0.05):
    give_up = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < give_up, f"Waited in vain until {what}."
        time.sleep(every)
    return found


class Service:
    def __init__(self, url, command, is_ready, stop_signal, user=None):
        self.url, self.command, self.is_ready = url, command, is_ready
        self.stop_signal, self.user = stop_signal, user

    def start(self):
        self.process = subprocess.Popen(self.command, user=self.user, cwd="/", **QUIET)
        wait_until(self._answers, f"{self.command[0]} started")

    def _answers(self):
        assert self.process.poll() is None, f"{self.command[0]} stopped"
        return not subprocess.run(self.is_ready, **QUIET).returncode

    def stop(self):
        """As abruptly as a crash."""
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    @contextmanager
    def stopped_in_its_tracks(self):
        """With its children, each of which leads a process group of its own."""
        self.process.send_signal(signal.SIGSTOP)
        own = self.process.pid
        listed = subprocess.check_output(["pgrep", "--parent", str(own)])
        children = [*map(int, listed.split())]
        try:
            for child in children:
                os.kill(child, signal.SIGSTOP)
            yield
        finally:
            for each in (*children, own):
                os.kill(each, signal.SIGCONT)

    @contextmanager
    def running(self):
        try:
            self.start()
            yield self
        finally:
            self.stop()


@contextmanager
def postgresql_server(*settings, within=None):
    debian = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    found = debian or shutil.which("initdb")
    if not found:
        pytest.skip("needs PostgreSQL's initdb")
    programs = Path(found).resolve().parent
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory(dir=within) as folder:
        if user:
            shutil.chown(folder, user)
        options = ["-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync", "--wal-segsize=1"]
        initdb = [programs / "initdb", "-D", folder, *options]
        subprocess.run(initdb, user=user, cwd=folder, check=True, capture_output=True)
        address = ["-h", "127.0.0.1", "-p", port := free_port()]
        # -F turns fsync off, which only a crash of the whole machine could show.
        server = [programs / "postgres", "-D", folder, "-k", folder, "-F", *address, *settings]
        url, is_ready = f"postgres://test@127.0.0.1:{port}/postgres", programs / "pg_isready"
        with Service(url, server, [is_ready, *address], signal.SIGQUIT, user).running() as service:
            yield service


def redis_server():
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server on the PATH")
    port = free_port()
    server = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    is_ready = ["redis-cli", "-p", port, "ping"]
    return Service(f"redis://127.0.0.1:{port}/0", server, is_ready, signal.SIGKILL).running()


@contextmanager
def pgbouncer_before(database):
    """In transaction mode, with no help for prepared statements."""
    if not (program := shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("needs pgbouncer")
    port, behind = free_port(), urlsplit(database.url).port
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as settings:
        settings.write(
            f"[databases]\npostgres = host=127.0.0.1 port={behind} user=test\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\nserver_round_robin = 1\n"
        )
        settings.flush()
        Path(settings.name).chmod(0o644)
        url, is_ready = (
            f"postgres://test@127.0.0.1:{port}/postgres",
            [*database.is_ready[:-1], port],
        )
        service = Service(url, [program, settings.name], is_ready, signal.SIGKILL, database.user)
        with service.running():
            yield service
