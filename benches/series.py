"""Free-run and forecast errors on real series, and memory on a long one.

    benches/run series DATA [NAME ...]

DATA holds CSV files with a target `y`, and `sets.json`, a list of objects with a `name`, a `kind` and:

- for `identification`: `train`, `tests` (names to files), `warm_up`, and `peers.arx` (names to RMSE);
- for `forecast`: `file`, `horizon`, `period`, `origins` and `peers.ets` (the MASE of automatic ETS);
- for `collection`: the same, with one origin for each value of the file's first column.
"""

import csv
import io
import json
import resource
import subprocess
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from common import BINARY, ENVIRONMENT, SCRATCH, nntop, usage_of

Rows = list[dict[str, str]]
LONG_ROWS = 1_000_000


def read(path: Path) -> Rows:
    with path.open() as file:
        return list(csv.DictReader(file))


def write(name: str, rows: Rows, known: int) -> str:
    """With the target empty after the `known` rows."""
    with (SCRATCH / name).open("w") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows[:known] + [row | {"y": ""} for row in rows[known:]])
    return name


def column(rows: Rows, name: str = "y") -> np.ndarray:
    return np.array([float(row[name]) for row in rows])


def forecast(run: str, rows: Rows, known: int) -> Rows:
    line = [str(BINARY), "forecast", run, write("new.csv", rows, known), "--interval", "0.9"]
    done = subprocess.run(line, capture_output=True, text=True, cwd=SCRATCH, env=ENVIRONMENT, check=True)
    return list(csv.DictReader(io.StringIO(done.stdout)))


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def identify(folder: Path, entry: dict[str, Any]) -> str:
    run = nntop("auto", folder / entry["train"], "--target", "y", "--simulate")["run"]
    scores = []
    for name, file in entry["tests"].items():
        rows = read(folder / file)
        errors = column(forecast(run, rows, entry["warm_up"])) - column(rows[entry["warm_up"] :])
        scores.append(f"{name} {np.sqrt(np.mean(errors**2)):.3f} (ARX {entry['peers']['arx'][name]:.3f})")
    return "RMSE " + ", ".join(scores)


def histories(folder: Path, entry: dict[str, Any]) -> Iterator[Rows]:
    """Each ends with the rows to forecast."""
    rows = read(folder / entry["file"])
    if entry["kind"] == "collection":
        for _, own in groupby(rows, lambda row: next(iter(row.values()))):
            yield [{"y": row["y"]} for row in own]
    else:
        for back in range(entry["origins"]):
            yield rows[: len(rows) - back * entry["horizon"]]


def look_ahead(folder: Path, entry: dict[str, Any]) -> tuple[float, float]:
    """The MASE over that of ETS, and the share of the values within the interval."""
    horizon, period = entry["horizon"], entry["period"]
    errors, inside = [], []
    for rows in histories(folder, entry):
        known = len(rows) - horizon
        past = write("past.csv", rows[:known], known)
        run = nntop("train", past, "--target", "y", "--horizon", horizon, "--season", period)["run"]
        answers = forecast(run, rows, known)
        before, actual = np.split(column(rows), [known])
        errors.append(np.abs(column(answers) - actual).mean() / np.abs(before[period:] - before[:-period]).mean())
        inside.append(np.mean((column(answers, "y_low") <= actual) & (actual <= column(answers, "y_high"))))
    return float(np.mean(errors) / entry["peers"]["ets"]), float(np.mean(inside))


def memory() -> None:
    rng = np.random.default_rng(1)
    with (SCRATCH / "long.csv").open("w") as file:
        file.write("u,y\n")
        level = 0.0
        for _ in range(LONG_ROWS):
            push = rng.normal()
            level = 0.8 * level + np.tanh(push)
            file.write(f"{push:.5f},{level + 0.01 * rng.normal():.5f}\n")
    for job in (["--horizon", "12"], ["--simulate"]):
        peak = usage_of("train", "long.csv", *job, "--epochs", 5).megabytes
        print(f"{job[0]} on {LONG_ROWS:,} rows of 2 numbers: {peak:.0f} MB", flush=True)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    folder, names = Path(sys.argv[1]).resolve(), sys.argv[2:]
    if not names or "memory" in names:
        memory()
    forecasts = []
    for entry in json.loads((folder / "sets.json").read_text()):
        if names and entry["name"] not in names:
            continue
        start = processor_seconds()
        if entry["kind"] == "identification":
            result = identify(folder, entry)
        else:
            forecasts.append(look_ahead(folder, entry))
            result = "MASE over ETS's {:.3f}, {:.0%} within the interval".format(*forecasts[-1])
        print(f"{entry['name']:20} {result}, {processor_seconds() - start:.1f} processor seconds", flush=True)
    if forecasts:
        ratios, shares = np.array(forecasts).T
        print(f"Geometric mean {np.exp(np.log(ratios).mean()):.3f}, {shares.mean():.0%} within the interval")


if __name__ == "__main__":
    main()
