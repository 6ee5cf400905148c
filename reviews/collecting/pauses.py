"""The rests that endpoints ask for. They are rows, so they outlive a restart."""

from datetime import datetime, timedelta

from django.utils import timezone

from reviews.models.collecting import Rest


def rest(endpoint: str, seconds: float) -> None:
    until = timezone.now() + timedelta(seconds=seconds)
    Rest.objects.get_or_create(name=endpoint)
    Rest.objects.filter(name=endpoint, until__lt=until).update(until=until)


def resting() -> dict[str, datetime]:
    return dict(Rest.objects.filter(until__gt=timezone.now()).values_list("name", "until"))
