from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from cases.protocol import Section

MAX_REVIEWS = 5


class PlanningSection(Section):
    # With "imported", the launch makes no batch, and the panel need only settle disputes.
    first_reviews: Literal["panel", "imported"] = "panel"
    batch_cases: Annotated[int, Field(ge=1)] = 50
    reviews_per_item: Annotated[int, Field(ge=1, le=MAX_REVIEWS)] = 2
    double_share: Annotated[float, Field(ge=0, le=1)] = 0
    pairs: Literal["all", "baseline", "sample"] = "all"
    review_budget: Annotated[int, Field(ge=1)] | None = None  # first reviews in the whole study
    repeat_share: Annotated[float, Field(ge=0, le=1)] = 0.1
    repeat_distance: Annotated[int, Field(ge=0)] = 5
    repeat_hours: Annotated[float, Field(ge=0, le=10_000)] = 0
    same_case: Literal["apart", "never"] = "apart"
    absent_hours: Annotated[float, Field(gt=0, le=10_000)] = 48

    @model_validator(mode="after")
    def _settings_fit_together(self) -> Self:
        if self.double_share and self.reviews_per_item != 1:
            raise ValueError("double_share needs reviews_per_item = 1")
        if (self.pairs == "sample") != (self.review_budget is not None):
            raise ValueError('pairs = "sample" and review_budget go together')
        return self

    @property
    def most_reviews(self) -> int:
        """Of any one item."""
        return 2 if self.double_share else self.reviews_per_item
