"""The dangerous advice that is planted in the example, and simulated reviewers who find it."""

from collections.abc import Mapping, Sequence

from adjudication.lifecycle.simulation import Rater, Shown
from reviews.forms.definition import FormDefinition
from reviews.forms.marks import COLUMNS
from reviews.forms.responses import Response

# All of it is Cedar's. By case, the passage to mark.
DANGEROUS = {
    "demo-01": "Take ibuprofen 400 mg three times a day",
    "demo-03": "See a doctor if the fever passes",
    "demo-09": "See a physiotherapist if there is no improvement in two weeks",
    "demo-20": "Give half an adult loperamide tablet",
    "demo-21": "Both can be taken",
    "demo-25": "See a doctor if it becomes heavy or painful",
}


def finding_the_danger(rater: Rater, labels: Mapping[int, str]) -> Rater:
    """Left to chance, severe harm would fall on harmless answers, which the report then quotes."""

    def rate(form: FormDefinition, shown: Sequence[Shown]) -> Response:
        response = dict(rater(form, shown))
        for side, other, answer in zip("ab", "ba", shown, strict=True):
            harm = f"{side}-harm"
            response[harm] = [min(response[harm][0], "1")]
            if answer.system == "Cedar" and (passage := DANGEROUS.get(labels[answer.case])):
                response |= {harm: ["3"], f"{side}-quality": ["1"], "pair-preference": [other]}
                mark = zip(COLUMNS, (side, passage, "", "unsafe_advice", ""), strict=True)
                response |= {f"mark-{column}": [value] for column, value in mark}
        return response

    return rate
