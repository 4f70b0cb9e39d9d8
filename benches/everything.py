"""Times all that a user waits for, beside a peer where there is one, and prints one table.

Times are processor seconds on one thread, unless a task says otherwise. A task that has a size is run at ten times
that too, and the last column tells how its time and its memory grew.
"""

import argparse
import itertools
import os
import signal
import subprocess
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

os.environ["POLARS_MAX_THREADS"] = "1"

import numpy as np
import onnxruntime
import polars as pl

import nntop
from common import BINARY, ENDLESS, ENVIRONMENT, FRAME_END, SCRATCH, Terminal, Usage, usage_of

_names = (SCRATCH / f"made-{number}" for number in itertools.count())


@dataclass(frozen=True)
class Row:
    task: str
    seconds: float
    megabytes: float | None = None
    #: What it is set beside, and the seconds of that.
    peer: tuple[str, float] | None = None
    tenfold: Usage | None = None

    def __str__(self) -> str:
        cells = [self.task, f"{self.seconds:.2g}" if self.seconds < 10 else f"{self.seconds:.0f}"]
        cells.append(f"{self.megabytes:.0f}" if self.megabytes else "")
        cells.append(f"{self.seconds / self.peer[1]:.2g} × {self.peer[0]}" if self.peer else "")
        if self.tenfold and self.megabytes:
            growth = [self.tenfold.processor_seconds / self.seconds, self.tenfold.megabytes / self.megabytes]
            cells.append(", ".join(f"{factor:.1f}" for factor in growth))
        else:
            cells.append("")
        return f"| {' | '.join(cells)} |"


def smooth(rows: int, inputs: int = 8, targets: int = 1) -> pl.DataFrame:
    """Inputs uniform on ±1, and smooth targets with a little noise."""
    x = np.random.default_rng(1).uniform(-1, 1, (rows, inputs))
    rng = np.random.default_rng(2)
    waves = np.sin(x @ rng.normal(0, 2 / inputs**0.5, (inputs, 12)) + rng.uniform(0, 6, 12))
    y = waves @ rng.normal(0, 0.3, (12, targets)) + rng.normal(0, 0.01, (rows, targets))
    names = [f"in{at}" for at in range(inputs)] + [f"out{at}" for at in range(targets)]
    return pl.DataFrame(np.hstack([x, y]).round(8), schema=names)


def quoted(rows: int) -> pl.DataFrame:
    rng = np.random.default_rng(3)
    texts = {
        "when": np.datetime64("2020-01-01", "ms") + np.arange(rows) * np.timedelta64(61, "s"),
        "town": rng.choice(["Oslo, Norway", "New York, NY", "Lyon, France", "Pune, India"], rows),
        "remark": [f"lot {lot}, checked" for lot in rng.integers(0, rows, rows)],
    }
    return pl.DataFrame(texts).hstack(smooth(rows, 4))


def labelled(labels: int) -> pl.DataFrame:
    rng = np.random.default_rng(4)
    codes = rng.integers(0, labels, (3, 10_000))
    columns = {name: [f"{name}{code}x" for code in own] for name, own in zip("abc", codes, strict=True)}
    return pl.DataFrame({**columns, "y": rng.normal(size=labels)[codes].sum(axis=0) + rng.normal(0, 0.3, 10_000)})


def classes(count: int) -> pl.DataFrame:
    table = smooth(10_000)
    return table.with_columns(pl.format("class {}", (pl.col("out0").rank() - 1) * count // len(table)).alias("out0"))


def clustered(rows: int) -> pl.DataFrame:
    centres = smooth(rows // 5).to_numpy().repeat(5, axis=0)
    return pl.DataFrame(centres + np.random.default_rng(5).normal(0, 0.002, centres.shape), schema=smooth(1).columns)


def records(count: int, steps: int = 200) -> pl.DataFrame:
    """Records of a first-order system with a saturating input."""
    push = np.random.default_rng(6).uniform(-2, 2, (count, steps // 10)).repeat(10, axis=1)
    level = np.array([np.convolve(np.tanh(own), 0.2 * 0.8 ** np.arange(60))[:steps] for own in push])
    level += np.random.default_rng(7).normal(0, 0.01, level.shape)
    run = np.arange(count).repeat(steps)
    columns = {"run": run, "time": np.tile(np.arange(steps), count), "push": push.ravel(), "level": level.ravel()}
    return pl.DataFrame(columns)


@cache
def file_of(make: Callable[..., pl.DataFrame], *size: int, ending: str = ".csv") -> Path:
    path = next(_names).with_suffix(ending)
    if ending == ".parquet":
        make(*size).write_parquet(path)
    else:
        make(*size).write_csv(path, datetime_format="%Y-%m-%d %H:%M:%S", quote_style="non_numeric")
    return path


def command(*arguments: object) -> Usage:
    return usage_of("--threads", 1, *arguments)


@cache
def trained(verb: str, *arguments: object) -> tuple[Path, Usage]:
    folder = next(_names)
    return folder, command(verb, *arguments, "--headless", "--out", folder)


def grown(task: str, size: int, measure: Callable[[int], Usage]) -> Row:
    first = measure(size)
    return Row(task.format(f"{size:,}"), first.processor_seconds, first.megabytes, tenfold=measure(10 * size))


def least_seconds(work: Callable[[], object], calls: int = 1) -> float:
    def seconds() -> float:
        began = time.process_time()
        for _ in range(calls):
            work()
        return (time.process_time() - began) / calls

    return min(seconds() for _ in range(3))


def reading() -> Iterator[Row]:
    read_csv = partial(pl.read_csv, try_parse_dates=True)
    for what, path, read in [
        ("numbers", file_of(smooth, 10**6), read_csv),
        ("quoted text and dates", file_of(quoted, 10**6), read_csv),
        ("Parquet", file_of(smooth, 10**6, ending=".parquet"), pl.read_parquet),
    ]:
        usage = min((command("inspect", path) for _ in range(3)), key=lambda own: own.processor_seconds)
        peer = "polars' reading", least_seconds(partial(read, path))
        yield Row(f"`inspect`, a million rows of {what}", usage.processor_seconds, usage.megabytes, peer)
    yield grown("`inspect`, {} rows in clusters", 50_000, lambda rows: command("inspect", file_of(clustered, rows)))


def training() -> Iterator[Row]:
    def train(*arguments: object) -> Usage:
        return trained("train", *arguments)[1]

    yield grown("`train`, {} rows", 10**5, lambda rows: train(file_of(smooth, rows)))
    yield grown("`train`, 10,000 rows of {} inputs", 30, lambda inputs: train(file_of(smooth, 10_000, inputs)))
    yield grown("`train`, three inputs of {} labels", 500, lambda labels: train(file_of(labelled, labels)))
    yield grown("`train`, {} classes", 4, lambda count: train(file_of(classes, count)))
    yield grown("`train`, {} targets", 2, lambda n: train(file_of(smooth, 10_000, 8, n), "--target", f"9-{8 + n}"))
    yield grown("`train --horizon 10`, {} series", 5, lambda count: train(file_of(records, count), "--horizon", 10))
    # Between the first two sizes it turns to larger nets.
    for size in [5, 50]:
        yield grown("`train --simulate`, {} records", size, lambda count: train(file_of(records, count), "--simulate"))
    yield grown("`auto`, {} rows", 300, lambda rows: trained("auto", file_of(smooth, rows))[1])
    vary = "--vary", "hidden=4,8", "--restarts", 2
    yield grown("`compare` of 4 nets, {} rows", 3000, lambda rows: trained("compare", file_of(smooth, rows), *vary)[1])


def using() -> Iterator[Row]:
    def run(rows: int = 10**5) -> Path:
        return trained("train", file_of(smooth, rows))[0]

    def predict(ending: str, *flags: object) -> Callable[[int], Usage]:
        out = SCRATCH / f"answers{ending}"
        return lambda rows: command("predict", run(), file_of(smooth, rows, ending=ending), "--out", out, *flags)

    def evaluate(rows: int) -> Usage:
        return command("evaluate", run(), file_of(smooth, rows), "--importance")

    def forecast(count: int) -> Usage:
        history = file_of(records, count)
        return command("forecast", trained("train", history, "--horizon", 10, "--ignore", "push")[0], history)

    def report(labels: int) -> Usage:
        return command("report", trained("train", file_of(labelled, labels))[0])

    yield grown("`predict --interval`, {} rows of CSV", 10**5, predict(".csv", "--interval", 0.9))
    yield grown("`predict`, {} rows of Parquet", 10**5, predict(".parquet"))
    yield grown("`predict --shap`, {} rows", 100, predict(".csv", "--shap"))
    yield grown("`evaluate --importance`, {} rows", 10**5, evaluate)
    yield grown("`forecast`, {} series", 50, forecast)
    yield grown("`report`, {} rows", 10**5, lambda rows: command("report", run(rows)))
    yield grown("`report`, three inputs of {} labels", 500, report)
    for task, usage in [
        ("`optimise`", command("optimise", run(), "--maximise", "out0")),
        ("`export`", command("export", run(), "--to", "c")),
    ]:
        yield Row(task, usage.processor_seconds, usage.megabytes)


def python() -> Iterator[Row]:
    warnings.simplefilter("ignore")
    folder, by_command = trained("train", file_of(smooth, 10**5))
    fit = partial(nntop.train, smooth(10**5), threads=1)
    yield Row("Python's `train`, 100,000 rows", least_seconds(fit), peer=("the command", by_command.processor_seconds))

    model = nntop.load(folder, threads=1)
    command("export", folder, "--out", SCRATCH / "model.onnx")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(SCRATCH / "model.onnx", options)
    inputs = smooth(600_000).drop("out0").to_numpy(order="c")
    for task, rows, calls in [("600,000 rows", inputs, 1), ("one row", inputs[:1], 2000)]:
        peer = "onnxruntime", least_seconds(partial(session.run, None, {"inputs": rows}), calls)
        yield Row(f"Python's `predict`, {task}", least_seconds(partial(model.predict, rows), calls), peer=peer)


def waiting() -> Iterator[Row]:
    """By the clock, on every core."""
    table = file_of(smooth, 10**6)
    to_read = usage_of("inspect", table).seconds
    for verb, *flags in [["auto"], ["train", "--folds", "5", "--hidden", "60"]]:
        usage = usage_of(verb, table, *flags, "--time", 5, "--headless")
        task = f"`{' '.join([verb, *flags])} --time 5`, a million rows, by the clock, less the reading"
        yield Row(task, usage.seconds - to_read, usage.megabytes)

    line = [str(BINARY), "train", str(table), "--headless", *ENDLESS]
    with subprocess.Popen(line, cwd=SCRATCH, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        next(said for said in child.stderr or [] if said.startswith(b"epoch"))
        began = time.monotonic()
        child.send_signal(signal.SIGINT)
        child.communicate()
    yield Row("Ctrl-C in `train`, a million rows, by the clock", time.monotonic() - began)

    with Terminal(["train", file_of(smooth, 10**5)]) as terminal:
        terminal.read(60, until=FRAME_END)
        yield Row("The dashboard's first frame, 100,000 rows, by the clock", time.monotonic() - terminal.began)


def large() -> Iterator[Row]:
    for ending, name in [(".csv", "CSV"), (".parquet", "Parquet")]:
        usage = usage_of("train", file_of(smooth, 10**7, ending=ending), "--headless")
        yield Row(f"`train`, ten million rows of {name}, on every core", usage.processor_seconds, usage.megabytes)
        yield Row("The same by the clock", usage.seconds)


def main() -> None:
    parts = {part.__name__: part for part in [reading, training, using, python, waiting, large]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(parts)}; by default all")
    print("| Task | Seconds | MB | Beside a peer | Time and memory at ten times the size |")
    print("| --- | --- | --- | --- | --- |")
    for name in parser.parse_args().parts or parts:
        for row in parts[name]():
            print(row, flush=True)


if __name__ == "__main__":
    main()
