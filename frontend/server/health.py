"""Routes for whoever watches the installation. They say "ok" or "failing", and no more."""

from concurrent.futures import Future, wait
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_safe

from annotate.operations import probes

_PATIENCE_SECONDS = 2
_SWEEPS_MISSED = 10  # A long import or report can hold a worker for several.


@login_not_required
@require_safe
def live(_: HttpRequest) -> JsonResponse:
    """Failing means: restart this process."""
    return _reply({})


@login_not_required
@require_safe
def ready(_: HttpRequest) -> JsonResponse:
    """Failing means: send people elsewhere. Reviewing needs neither the broker nor a worker."""
    wait([sweep := probes.last_sweep.start()], _PATIENCE_SECONDS)
    return _reply({"database": _answered(sweep)})


@login_not_required
@require_safe
def health(_: HttpRequest) -> JsonResponse:
    """Failing means: tell whoever runs the installation."""
    sweep, broker = probes.last_sweep.start(), probes.broker.start()
    asked: list[Future[Any]] = [sweep, broker]
    wait(asked, _PATIENCE_SECONDS)
    database = _answered(sweep)
    swept_at = sweep.result() if database else None
    age = max(0, round((timezone.now() - swept_at).total_seconds())) if swept_at else None
    is_recent = age is not None and age <= _SWEEPS_MISSED * settings.SWEEP_SECONDS
    parts = {"database": database, "broker": _answered(broker), "sweep": is_recent}
    return _reply(parts, sweep_age_seconds=age)


def _answered(probe: Future[Any]) -> bool:
    return probe.done() and probe.exception() is None


def _reply(parts: dict[str, bool], **figures: int | None) -> JsonResponse:
    well = all(parts.values())
    words = {name: "ok" if ok else "failing" for name, ok in {"status": well, **parts}.items()}
    return JsonResponse(words | figures, status=200 if well else 503)


urlpatterns = [
    path("health/", health, name="health"),
    path("health/live/", live, name="live"),
    path("health/ready/", ready, name="ready"),
]
