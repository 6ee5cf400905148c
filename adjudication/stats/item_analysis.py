"""How well an exam's questions tell strong candidates from weak ones."""

import numpy as np

from adjudication.stats.estimate import Floats, divide


def discriminations(correct: Floats) -> Floats:
    """For questions × candidates: each question's correlation with the score on all the others."""
    rest = correct.sum(axis=0) - correct
    own, rest = (table - table.mean(axis=1, keepdims=True) for table in (correct, rest))
    return divide((own * rest).sum(axis=1), np.sqrt((own**2).sum(axis=1) * (rest**2).sum(axis=1)))
