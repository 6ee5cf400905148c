"""docker-compose.yml's own commands, settings and health checks, with no container around them."""

import json
import os
import re
import shlex
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest
import yaml

from tests.conftest import ROOT
from tests.support.services import Service, free_port, wait_until
from tests.whole.processes import BIN, annotate, environment
from tests.whole.visitor import Visitor

SECRETS = {"POSTGRES_PASSWORD": "CANARY1password", "ANNOTATE_SECRET_KEY": "CANARY23456789ab" * 2}


def services(given, moved=None):
    """With the variables filled in, and each of the containers' addresses moved to loopback."""

    def value(found):
        name, sign, other = found.groups()
        if sign == "?":
            return given[name]
        return given.get(name, other)

    text = re.sub(r"\$\{(\w+):([-?])([^}]*)\}", value, (ROOT / "docker-compose.yml").read_text())
    if moved:
        text = re.sub("|".join(map(re.escape, moved)), lambda found: moved[found[0]], text)
    return yaml.safe_load(text)["services"]


def check_of(service):
    kind, *words = service["healthcheck"]["test"]
    return ["sh", "-c", *words] if kind == "CMD-SHELL" else words


def ask(address):
    try:
        with build_opener(ProxyHandler({})).open(address, timeout=30) as reply:
            return reply.status, json.load(reply)
    except HTTPError as reply:
        return reply.status, json.load(reply)


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(secret):
    with pytest.raises(KeyError, match=secret):
        services({name: value for name, value in SECRETS.items() if name != secret})


def test_every_setting_in_the_docs_reaches_the_containers():
    table = re.findall(
        r"^\| (`[A-Z].*?) \|", (ROOT / "docs/operating/installation.md").read_text(), re.M
    )
    documented = set(re.findall(r"\w+", " ".join(table))) - {"ANNOTATE_DATA"}
    assert set(services(SECRETS)["web"]["environment"]) == documented


@pytest.mark.usefixtures("redis")  # for its skip; the file's own command starts another
def test_everything_starts_at_once_on_an_empty_database_and_becomes_healthy(postgresql, tmp_path):
    web, broker, database = free_port(), free_port(), urlsplit(postgresql)
    moved = {
        "annotate:CANARY1password@postgres:5432/annotate": (
            f"{database.username}:CANARY1password@127.0.0.1:{database.port}{database.path}"
        ),
        "redis:6379": f"127.0.0.1:{broker}",
        '"6379"': f'"{broker}"',
        '"5432"': f'"{database.port}"',
        "0.0.0.0": "127.0.0.1",
        "8000": web,
    }
    file, site = services(SECRETS, moved), f"http://localhost:{web}"
    settings = {name: value for name, value in file["web"]["environment"].items() if value}
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    env = environment(**settings, PATH=path, no_proxy="*", ANNOTATE_SWEEP_SECONDS="1")
    ours = ("web", "worker", "beat")

    def is_healthy(name):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        done = subprocess.run(check_of(file[name]), cwd=folder, env=env, capture_output=True)
        return done.returncode == 0

    def start(name):
        with (tmp_path / f"{name}.log").open("w") as log:
            process = subprocess.Popen(
                shlex.split(file[name]["command"]),
                cwd=tmp_path / name,
                env=env,
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
            )
        stack.callback(lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL))
        return process

    assert [name for name in file if is_healthy(name)] == ["postgres"]
    with ExitStack() as stack:
        command = [*file["redis"]["command"], "--bind", "127.0.0.1", "--port", broker]
        redis = Service("", command, check_of(file["redis"]), signal.SIGKILL)
        stack.enter_context(redis.running())
        processes = [start(name) for name in ours]
        wait_until(lambda: all(map(is_healthy, file)), "every service was healthy", every=0.5)
        wait_until(lambda: ask(f"{site}/health/")[0] == 200, "a sweep had run")

        annotate("create", cwd=tmp_path, **settings)
        link = annotate("links", "study-1", cwd=tmp_path, **settings).stdout.split()[-1]
        assert link.startswith(f"{site}/sign-in/")
        assert "study-1" in Visitor(link).get(f"{site}/studies/study-1/")[1]

        def answering():
            for _ in range(10):
                ask(f"{site}/api/v1/studies")
            lines = map(json.loads, (tmp_path / "web.log").read_text().splitlines())
            return {line["process"] for line in lines if line.get("status") == 401}

        wait_until(lambda: len(answering()) == 2, "both web processes answered")
        [second] = answering() - {processes[0].pid}
        os.kill(second, signal.SIGKILL)
        wait_until(lambda: len(answering()) == 3, "the killed one was replaced")

        redis.process.send_signal(signal.SIGSTOP)
        status, reply = ask(f"{site}/health/")
        assert (status, reply["database"], reply["broker"]) == (503, "ok", "failing")
        assert is_healthy("web")
        redis.process.send_signal(signal.SIGCONT)

        for process in processes:
            process.terminate()
        assert [process.wait(60) for process in processes] == [0, 0, 0]
        assert not is_healthy("web")  # The second process has gone too.

    for name in ours:
        log = (tmp_path / f"{name}.log").read_text()
        assert {json.loads(line)["level"] for line in log.splitlines()} >= {"INFO"}
        assert "CANARY" not in log
        assert Path(link).name not in log
        assert {made.name for made in (tmp_path / name).iterdir()} <= {"pulse"}
