"""Reads the reference data sets and the answers that other tools gave for them."""

import csv
import json
from itertools import cycle, islice

import numpy as np
import pytest


class Oracle:
    def __init__(self, shared, name):
        self.entry = expectations(shared)["datasets"][name]
        self.expected = self.entry["expected"]
        with (shared / "oracles" / self.entry["file"]).open(newline="", encoding="utf-8") as file:
            self.rows = list(csv.DictReader(file))

    def __getitem__(self, key):
        return self.expected[key]["value"]

    def check(self, key, estimate):
        """The estimate has the expected value, or is undefined for the expected reason."""
        if self[key] is None:
            assert (estimate.value, estimate.reason) == (None, self.expected[key]["reason"])
        else:
            assert (estimate.value, estimate.reason) == (close_to(self[key]), None)


def expectations(shared):
    return json.loads((shared / "oracles" / "expected.json").read_text(encoding="utf-8"))


def close_to(value, tolerance=1e-6):
    return pytest.approx(value, abs=tolerance)


def fixed_multiplicities(cases):
    """How often the oracles' one fixed replicate draws each case, in order of id."""
    return np.array(list(islice(cycle([2.0, 0.0, 1.0, 3.0, 0.0]), cases)))
