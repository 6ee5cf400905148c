"""The computed report as JSON."""

import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from typing import Any

import numpy as np

from adjudication.method import METHOD_VERSION
from adjudication.report import Report

FORMAT_VERSION = 1


def json_of(report: Report) -> str:
    versions = {"format_version": FORMAT_VERSION, "method_version": METHOD_VERSION}
    document = versions | as_json(report)
    return json.dumps(document, ensure_ascii=False, allow_nan=False, indent=1) + "\n"


def as_json(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(value, np.generic | np.ndarray):
        return as_json(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if is_dataclass(value):
        return {field.name: as_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): as_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(each) for each in value]
    raise TypeError(f"A report cannot hold a {type(value).__name__}.")
