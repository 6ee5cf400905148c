"""Chromium, PostgreSQL and Redis: throwaway copies on loopback, or a skip that says why not."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    # The shell has the same engine, and does not draw a window with its toolbar for every page.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def postgresql():
    debian = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    found = debian or shutil.which("initdb")
    if not found:
        pytest.skip("needs PostgreSQL's initdb")
    programs = Path(found).resolve().parent
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        initdb = [
            programs / "initdb",
            "-D",
            folder,
            "-U",
            "test",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "-N",
        ]
        subprocess.run(initdb, user=user, cwd=folder, check=True, capture_output=True)
        port = free_port()
        server = [programs / "postgres", "-D", folder, "-k", folder, "-h", "127.0.0.1", "-p", port]
        with running(server, [programs / "pg_isready", "-h", "127.0.0.1", "-p", port], user):
            yield f"postgres://test@127.0.0.1:{port}/postgres"


@pytest.fixture
def redis():
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server on the PATH")
    port = free_port()
    server = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with running(server, ["redis-cli", "-p", port, "ping"]):
        yield f"redis://127.0.0.1:{port}/0"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


@contextmanager
def running(server, is_ready, user=None):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(server, user=user, cwd="/", **quiet) as process:
        try:
            give_up = time.monotonic() + 60
            while subprocess.run(is_ready, **quiet).returncode:
                assert process.poll() is None, f"{server[0]} stopped"
                assert time.monotonic() < give_up, f"{server[0]} did not start"
                time.sleep(0.1)
            yield
        finally:
            process.terminate()
