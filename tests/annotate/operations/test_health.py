from datetime import timedelta
from threading import Event

import pytest
from django.utils import timezone

from annotate.operations import probes, tasks
from annotate.operations.models import Heartbeat

pytestmark = pytest.mark.django_db(transaction=True)  # A probe has a connection of its own.


def statuses(client):
    return [client.get(f"/health/{route}").status_code for route in ("live/", "ready/", "")]


def test_a_missed_sweep_is_an_alert_and_no_reason_to_turn_people_away(client):
    assert statuses(client) == [200, 200, 503]
    tasks.sweep()
    assert statuses(client) == [200, 200, 200]
    Heartbeat.objects.update(swept_at=timezone.now() - timedelta(hours=1))
    reply = client.get("/health/").json()
    assert reply.pop("sweep_age_seconds") >= 3600
    assert reply == {"status": "failing", "database": "ok", "broker": "ok", "sweep": "failing"}


def test_a_database_that_hangs_is_asked_once_and_not_waited_for(client, monkeypatch):
    asked, over = [], Event()
    monkeypatch.setattr(probes, "last_sweep", probes.Probe(lambda: asked.append(over.wait(60))))
    monkeypatch.setattr("frontend.server.health._PATIENCE_SECONDS", 0.05)
    assert statuses(client) == [200, 503, 503]
    pending = probes.last_sweep.start()
    over.set()
    pending.result()
    assert asked == [True]
