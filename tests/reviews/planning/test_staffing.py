from itertools import combinations, product

import pytest

from annotate.errors import Refusal
from reviews.planning.staffing import Panelist, check_staffing
from tests.reviews.planning.plans import cases_of, plan_for


@pytest.mark.parametrize(("reviews", "apart"), [(1, 1), (2, 1), (3, 1), (1, 2), (2, 2)])
@pytest.mark.parametrize("disputable", [True, False])
def test_exactly_the_panels_that_can_work_are_accepted_and_staffed(reviews, apart, disputable):
    for counts in product(range(4), range(3), range(4), range(2)):
        kinds = zip(product([True, False], repeat=2), counts, strict=True)
        flags = [kind for kind, count in kinds for _ in range(count)]
        panel = [Panelist(member, *kind) for member, kind in enumerate(flags)]
        possible = any(
            sum(p.adjudicates and p not in seated for p in panel) >= apart * disputable
            for seated in combinations([p for p in panel if p.in_batch], reviews * apart)
        )
        needs = {"reviews": reviews, "disputable": disputable, "items_kept_apart": apart}
        if not possible:
            with pytest.raises(Refusal):
                check_staffing(panel, **needs)
            continue
        check_staffing(panel, **needs)
        plan = plan_for(
            cases_of(3, apart),
            panel,
            pairwise=False,
            disputable=disputable,
            reviews_per_item=reviews,
            same_case="never",
        )
        assert (plan.vacant, plan.without_third) == ([], 0), panel
