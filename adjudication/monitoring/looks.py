"""How far a study with an aim has come. It follows only from what anyone may know."""

from dataclasses import dataclass

from django.db.models import Avg, Count

from adjudication.disputes.counted import counted_reviews
from annotate.wording import counted
from cases.models import Study
from reviews.design.wording import in_hours
from reviews.models import Assignment, RunningDesign

_TIMED_FROM = 20  # reviews, from which the panel's own pace replaces the planned one


@dataclass(frozen=True)
class LooksProgress:
    made: int
    planned: int
    stopped: bool
    systems_remaining: int
    hours_left: float

    @property
    def says(self) -> str:
        look, hours = f"{self.made} of {self.planned}", in_hours(self.hours_left)
        if self.stopped:
            rest = f" About {hours} more hours of reviews are to be finished." * bool(
                self.hours_left
            )
            return f"Look {look}: the study has stopped.{rest}"
        systems = counted(self.systems_remaining, "system")
        if self.made == self.planned:
            return f"Look {look}: the safety floor’s cases remain; about {hours} more hours."
        if not self.made:
            return f"Before look 1 of {self.planned}: {systems}; about {hours} more hours."
        return f"Look {look}: going on, {systems} remain; about {hours} more hours."


def looks_progress(study: Study) -> LooksProgress | None:
    if not (study.protocol.get("design") and study.launched_at):
        return None
    running = RunningDesign.objects.get(study=study)
    design, forecast = running.design, running.forecast
    pace = counted_reviews(study).aggregate(seconds=Avg("seconds"), reviews=Count("pk"))
    is_timed = pace["reviews"] >= _TIMED_FROM and not study.simulated
    hours_each = pace["seconds"] / 3600 if is_timed else forecast.hours(1)
    return LooksProgress(
        made=sum(size <= running.cases_done for size in design.look_sizes),
        planned=len(design.look_sizes),
        stopped=running.stopped,
        systems_remaining=len(running.remaining),
        hours_left=_reviews_left(running) * hours_each,
    )


def _reviews_left(running: RunningDesign) -> float:
    """Each later step counts by the share of simulated studies that went on to it from here."""
    work = Assignment.objects.filter(reviewer__study=running.study_id).exclude(item=None)
    to_do, done = work.without_unblinded().to_do().count(), running.steps_done
    if running.stopped:
        return to_do
    design, forecast = running.design, running.forecast
    ends = [*map(running.last_number, (0, *design.steps))]
    cases = sum(
        (ends[step + 1] - ends[step])
        * (share / forecast.going_on[done] if forecast.going_on[done] else step == done)
        for step, share in enumerate(forecast.going_on)
        if step >= done
    )
    expected = cases * design.items_a_case(len(running.remaining)) * forecast.reviews_an_item
    return max(expected - work.counted().filter(item__case__number__gt=ends[done]).count(), to_do)
