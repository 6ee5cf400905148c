from annotate.errors import Refusal
from cases.models import Study
from reviews.protocol import Protocol


def check_criteria(study: Study, protocol: Protocol) -> None:
    """A checklist with nothing on it could never be given a verdict."""
    if protocol.form.needs_criteria and (bare := study.cases.filter(criteria=[])):
        raise Refusal(
            f"The form has a checklist of criteria, but {len(bare):,} of the cases have none, such "
            f"as {bare[0].label}. Give each case some, in a column named criteria."
        )
