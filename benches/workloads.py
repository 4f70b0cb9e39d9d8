"""The problems on which speed is measured, and nntop's runs on them."""

import csv
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from common import SCRATCH, nntop, smooth_table

Array: TypeAlias = NDArray[np.float64]
# Seconds and training loss, after each epoch.
Curve = list[tuple[float, float]]


@dataclass(frozen=True)
class Workload:
    """A net on a made-up table, or on the table in `path`, whose last column is the target."""

    name: str
    rows: int
    sizes: tuple[int, ...]
    path: str | None = None

    @property
    def weights(self) -> int:
        return sum((before + 1) * units for before, units in pairwise(self.sizes))

    def train(self, algorithm: str, *more: object) -> Curve:
        data = [self.path, "--split", "none"] if self.path else table(self)[0]
        hidden = "x".join(map(str, self.sizes[1:-1]))
        summary = nntop("train", *data, "--hidden", hidden, "--algorithm", algorithm, *more)
        assert tuple(summary["sizes"]) == self.sizes, summary
        with open(SCRATCH / summary["run"] / "history.csv") as history:
            return [(float(row["seconds"]), float(row["train"])) for row in csv.DictReader(history)]


@cache
def table(workload: Workload) -> tuple[list[Any], Array, Array]:
    """The flags that name a made-up table, its inputs and its targets."""
    flags, x, y = smooth_table(workload.name, workload.rows, workload.sizes[0], workload.sizes[-1])
    return flags, x, y


SMALL = Workload("small", 1_024, (8, 50, 1))
TALL = Workload("tall", 102_400, (8, 20, 1))
WIDE = Workload("wide", 20_480, (20, 50, 1))
MULTI = Workload("multi", 10_240, (16, 30, 10))
DEEP = Workload("deep", 10_240, (12, 24, 16, 3))
MILLION = Workload("million", 1_000_000, (8, 20, 1))
STANDARD = [SMALL, TALL, WIDE, MULTI, DEEP]
