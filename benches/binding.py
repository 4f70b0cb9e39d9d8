"""A default fit from Python beside the same fit by the command, and the memory of `predict` by the file's length."""

import os
import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import nntop
from common import BINARY, ENVIRONMENT, SCRATCH, smooth_table
from common import nntop as command

ROUNDS = 7


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def compare_fits(rows: int) -> None:
    flags, _, _ = smooth_table("fit", rows, 8, 1)
    frame = pd.read_csv(flags[0])
    inputs = frame.drop(columns="out0")
    by_command, by_python, with_folder, handing_over = [], [], [], []
    for _ in range(ROUNDS):
        by_command.append(timed(lambda: command("train", flags[0])))
        by_python.append(timed(lambda: nntop.Regressor().fit(inputs, frame["out0"])))
        with_folder.append(timed(lambda: nntop.Regressor(out=new_folder()).fit(inputs, frame["out0"])))
        # A fit that is refused for an option has done all of the binding's work, and none of the engine's.
        handing_over.append(timed(lambda: refused_at_once(inputs, frame["out0"])))
    seconds = " | ".join(f"{statistics.median(times):.3f}" for times in (by_command, with_folder, by_python))
    share = statistics.median(handing_over) / statistics.median(by_python)
    print(f"| {rows:,} | {seconds} | {share:.1%} |")


def new_folder() -> Path:
    return Path(tempfile.mkdtemp(dir=SCRATCH)) / "run"


def refused_at_once(inputs: pd.DataFrame, target: pd.Series) -> None:
    try:
        nntop.Regressor(hidden="no size").fit(inputs, target)
    except nntop.InputError:
        return
    raise AssertionError("it was not refused")


def peak_megabytes(run: str, table: Path) -> float:
    """By GNU time, as a child of this process would start from its memory."""
    line = ["/usr/bin/time", "--format=%M", str(BINARY), "predict", run, str(table), "--interval", "0.9"]
    done = subprocess.run(
        line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, cwd=SCRATCH, env=ENVIRONMENT, check=True
    )
    return int(done.stderr.split()[-1]) / 1024


def compare_lengths() -> None:
    flags, inputs, _ = smooth_table("rows", 100_000, 8, 1)
    run = command("train", flags[0], "--epochs", 3)["run"]
    block = "".join(",".join(f"{value:.5f}" for value in row) + "\n" for row in np.asarray(inputs))
    table = SCRATCH / "long.csv"
    for copies in (1, 10, 100):
        with table.open("w") as out:
            out.write(",".join(f"in{column}" for column in range(8)) + "\n")
            out.writelines([block] * copies)
        print(f"| {copies * len(inputs):,} | {table.stat().st_size / 1e6:.0f} MB | {peak_megabytes(run, table):.0f} MB |")


def main() -> None:
    os.environ.update(ENVIRONMENT)
    warnings.simplefilter("ignore", nntop.DataWarning)
    print("| Rows | The command, s | Python with a folder, s | Python, s | Handing the frame over |")
    for rows in (1_000, 10_000, 100_000):
        compare_fits(rows)
    print("\n| Rows predicted | File | Peak memory |")
    compare_lengths()


if __name__ == "__main__":
    main()
