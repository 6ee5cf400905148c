"""How well a cross-validated linear classifier names the system."""

import hashlib
import warnings
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .features import terms
from .values import Accuracy

FOLDS = 5
_RESAMPLES = 500
_MAX_TERMS = 20_000
_COLUMNS = 4_194_301  # A prime.


class Classifier:
    """One split of the answers by case, shared by all cues so that their figures compare."""

    def __init__(self, cases: Sequence[str], systems: Sequence[str]) -> None:
        self.labels = np.unique(systems, return_inverse=True)[1]
        self.system_count = int(self.labels.max()) + 1
        position = {case: index for index, case in enumerate(shuffled(cases))}
        self.cases = np.array([position[case] for case in cases])
        self.folds = self._deal_folds(len(position))[self.cases]

    def _deal_folds(self, case_count: int) -> NDArray[np.int64]:
        """Deal cases in order of their rarest system, so that each system is in every fold."""
        rarity = np.bincount(self.labels)[self.labels] * self.system_count + self.labels
        rarest = np.full(case_count, rarity.max())
        np.minimum.at(rarest, self.cases, rarity)
        folds = np.empty(case_count, dtype=np.int64)
        folds[np.argsort(rarest, kind="stable")] = np.arange(case_count) % FOLDS
        return folds

    def score_features(self, features: NDArray[np.float64]) -> Accuracy:
        from sklearn.linear_model import LogisticRegression
        from sklearn.preprocessing import StandardScaler

        varying = features[:, features.std(axis=0) > 1e-12]
        model = LogisticRegression(class_weight="balanced", tol=1e-3)
        return self._score(varying, StandardScaler(), model)

    def score_words(self, texts: Sequence[str]) -> Accuracy:
        from sklearn.feature_extraction.text import TfidfTransformer
        from sklearn.svm import LinearSVC

        # On this many features it is several times faster than logistic regression.
        model = LinearSVC(class_weight="balanced", dual=True, tol=0.1, max_iter=10, random_state=0)
        return self._score(_term_counts(texts), TfidfTransformer(sublinear_tf=True), model)

    def _score(self, features: Any, scaler: Any, model: Any) -> Accuracy:
        from sklearn.exceptions import ConvergenceWarning
        from threadpoolctl import threadpool_limits

        guesses = np.zeros_like(self.labels)
        # Threads only slow down problems this small, and would starve the web server.
        with warnings.catch_warnings(), threadpool_limits(1):
            warnings.simplefilter("ignore", ConvergenceWarning)
            for fold in range(FOLDS):
                test = self.folds == fold
                if not features.shape[1] or len(set(self.labels[~test])) < 2:
                    continue  # Nothing to learn from: one constant guess scores chance.
                model.fit(scaler.fit_transform(features[~test]), self.labels[~test])
                guesses[test] = model.predict(scaler.transform(features[test]))
        return self._balanced_accuracy(guesses == self.labels)

    def _balanced_accuracy(self, right: NDArray[np.bool_]) -> Accuracy:
        """The interval resamples cases, holding the out-of-fold guesses fixed."""

        def accuracy(weights: NDArray[Any]) -> float:
            asked = np.bincount(self.labels, weights)
            return float(
                np.mean(np.bincount(self.labels, weights * right)[asked > 0] / asked[asked > 0])
            )

        size = int(self.cases.max()) + 1
        random = np.random.default_rng(0)
        resampled = [
            accuracy(np.bincount(random.integers(size, size=size), minlength=size)[self.cases])
            for _ in range(_RESAMPLES)
        ]
        low, high = (round(float(end), 4) for end in np.quantile(resampled, [0.025, 0.975]))
        return Accuracy(round(accuracy(np.ones(len(right))), 4), (low, high))


def _term_counts(texts: Sequence[str]) -> Any:
    """The commonest terms and pairs of terms in each text. Choosing them looks at no label."""
    from scipy.sparse import csr_matrix

    numbers: dict[str, int] = defaultdict(count().__next__)
    columns, counts, ends = [], [], [0]
    for text in texts:
        single = np.fromiter(map(numbers.__getitem__, terms(text)), dtype=np.int64)
        # Pairs are hashed, so that memory does not grow with the number of different ones.
        pairs = ((single[:-1] + 1) * 1_000_003 + single[1:]) * 7919
        found, times = np.unique(np.concatenate([single, pairs]) % _COLUMNS, return_counts=True)
        columns.append(found.astype(np.int32))
        counts.append(times.astype(np.float32))
        ends.append(ends[-1] + len(found))
    matrix = csr_matrix(
        (np.concatenate(counts), np.concatenate(columns), np.array(ends)), (len(texts), _COLUMNS)
    )
    used, texts_with_term = np.unique(matrix.indices, return_counts=True)
    commonest = np.argsort(-texts_with_term, kind="stable")[:_MAX_TERMS]
    return matrix[:, used[np.sort(commonest[texts_with_term[commonest] > 1])]]


def shuffled(cases: Sequence[str]) -> list[str]:
    """The distinct cases, in an order that depends on nothing but their names."""
    return sorted(set(cases), key=lambda c: hashlib.sha256(c.encode(errors="replace")).digest())
