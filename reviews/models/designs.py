from django.db import models

from cases.models import Study
from reviews.design.terms import Design, Forecast


class RunningDesign(models.Model):
    """What the launch of a study with an aim fixed, and how far its looks have come."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="running_design")
    terms = models.JSONField()
    forecast_made = models.JSONField()
    # Cases are numbered group by group. This is the last number in each group that may be used.
    group_ends = models.JSONField()
    steps_done = models.PositiveSmallIntegerField(default=0)
    remaining = models.JSONField()  # the ids of the systems that are still in
    stopped = models.BooleanField(default=False)
    mail_owed = models.BooleanField(default=False)  # to its coordinators, of the stop

    @property
    def design(self) -> Design:
        return Design(**self.terms)

    @property
    def forecast(self) -> Forecast:
        return Forecast(**self.forecast_made | {"going_on": tuple(self.forecast_made["going_on"])})

    @property
    def cases_done(self) -> int:
        return (0, *self.design.steps)[self.steps_done]

    def last_number(self, groups: int) -> int:
        return int(self.group_ends[groups - 1]) if groups else 0

    def numbers_wanted(self, *, ahead: int = 0) -> tuple[int, int]:
        """The first and the last case that the next step adds, with so many steps after it."""
        steps = self.design.steps
        groups = steps[min(self.steps_done + ahead, len(steps) - 1)]
        if self.stopped:
            groups = max(self.cases_done, self.design.least_cases)
        return self.last_number(self.cases_done) + 1, self.last_number(groups)
