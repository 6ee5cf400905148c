"""Pages give times in the zone of the reader's device, which `zone.js` leaves in a cookie."""

from collections.abc import Callable
from datetime import tzinfo
from zoneinfo import ZoneInfo, available_timezones

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from cases.models import Member
from frontend.api.errors import is_for_api
from reviews.models import Profile
from reviews.panel.profiles import adopt_zone
from reviews.staffing.fatigue import zone_of

ZONES = frozenset(zone for zone in available_timezones() if "/" in zone or zone == "UTC")
_Serve = Callable[[HttpRequest], HttpResponse]


def _of_device(request: HttpRequest) -> ZoneInfo | None:
    name = request.COOKIES.get("zone", "")
    return ZoneInfo(name) if name in ZONES else None


def in_the_devices_zone(serve: _Serve) -> _Serve:
    """A rule that depends on the day must therefore name its own zone."""

    def middleware(request: HttpRequest) -> HttpResponse:
        with timezone.override(None if is_for_api(request) else _of_device(request)):
            return serve(request)

    return middleware


def zone_for(request: HttpRequest, profile: Profile) -> tzinfo:
    return _of_device(request) or zone_of(profile)


def follow_device(request: HttpRequest, reviewer: Member) -> None:
    """So that a day's limit ends at their own midnight."""
    if zone := _of_device(request):
        adopt_zone(reviewer, zone.key)
