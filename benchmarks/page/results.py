"""What pytest-benchmark stored."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Run:
    group: str
    form: str
    seconds: float  # the median
    record: dict[str, Any]
    machine: dict[str, Any]


@dataclass(frozen=True)
class Curve:
    x: Sequence[float]
    y: Sequence[float]

    @property
    def exponent(self) -> float:
        return round(float(np.polyfit(np.log(self.x), np.log(self.y), 1)[0]), 2) + 0.0  # the sum turns -0 into 0


Curves = dict[str, dict[str, Curve]]  # by what is varied, and then by what is measured


def read_runs(path: Path) -> list[Run]:
    stored = json.loads(path.read_text())
    return [
        Run(
            run["group"],
            (run["params"] or {}).get("form", ""),
            run["stats"]["median"],
            run["extra_info"],
            stored["machine_info"],
        )
        for run in stored["benchmarks"]
    ]


def grouped(runs: list[Run], by: str = "group") -> dict[str, list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[getattr(run, by)].append(run)
    return groups


def stage_curves(runs: list[Run], quantity: str) -> Curves:
    least = 1 if quantity == "megabytes" else 0  # a smaller rise is noise, and may be 0
    return {
        varied: {
            stage: Curve([p.record["x"] for p in points], [max(p.record[quantity][stage], least) for p in points])
            for stage in points[0].record["bounds"][quantity]
        }
        for varied, points in grouped(runs).items()
    }


def form_curves(runs: list[Run]) -> Curves:
    return {
        varied: {
            form: Curve([p.record["x"] for p in points], [p.seconds for p in points])
            for form, points in grouped(study, "form").items()
        }
        for varied, study in grouped(runs).items()
    }
