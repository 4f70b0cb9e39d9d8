"""The coverage and width of nntop's 90% intervals, beside split-conformal CatBoost's on the same splits.

    benches/run intervals FOLDER                    nntop train, with its defaults
    benches/run intervals FOLDER --command auto
    benches/run intervals FOLDER -- --members 5

FOLDER is as for `boosting`, whose splits these are; only its tables of numeric targets are used.
CatBoost is untuned, is fitted to four fifths of the training rows and is calibrated on the rest.
"""

import argparse
import io
import json
import math
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, mean

import catboost
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from boosting import Split, split_of
from common import BINARY, ENVIRONMENT, SCRATCH

LEVEL = 0.9
CALIBRATION_SHARE = 0.2


@dataclass(frozen=True)
class Outcome:
    coverage: float
    width: float

    @staticmethod
    def of(split: Split, low: NDArray[np.float64], high: NDArray[np.float64]) -> "Outcome":
        actual = split.test[split.target].to_numpy()
        return Outcome(float(np.mean((low <= actual) & (actual <= high))), float(np.mean(high - low)))

    @staticmethod
    def averaged(each: list["Outcome"]) -> "Outcome":
        return Outcome(mean(own.coverage for own in each), mean(own.width for own in each))


def by_nntop(split: Split, command: str, extra: list[str]) -> Outcome:
    def run(*words: str) -> str:
        line = [str(BINARY), *words]
        return subprocess.run(line, cwd=SCRATCH, env=ENVIRONMENT, capture_output=True, text=True, check=True).stdout

    split.train.to_csv(SCRATCH / "train.csv", index=False)
    split.test.to_csv(SCRATCH / "test.csv", index=False)
    flags = ["--test", "test.csv", "--target", split.target, "--task", "regression", "--out", "model", "--json"]
    run(command, "train.csv", *flags, *extra)
    answers = pd.read_csv(io.StringIO(run("predict", "model", "test.csv", "--interval", str(LEVEL))))
    shutil.rmtree(SCRATCH / "model")
    return Outcome.of(split, answers[f"{split.target}_low"].to_numpy(), answers[f"{split.target}_high"].to_numpy())


def by_catboost(split: Split) -> Outcome:
    def inputs(rows: pd.DataFrame) -> pd.DataFrame:
        return split.inputs(rows).fillna(dict.fromkeys(split.categories(), "missing"))

    held = split.train.sample(frac=CALIBRATION_SHARE, random_state=0)
    fitted = split.train.drop(index=held.index)
    categories = split.categories()
    model = catboost.CatBoostRegressor(verbose=False, allow_writing_files=False, cat_features=categories, thread_count=1)
    model.fit(inputs(fitted), fitted[split.target])
    errors = np.sort(np.abs(model.predict(inputs(held)) - held[split.target].to_numpy()))
    reach = errors[min(math.ceil(LEVEL * (len(errors) + 1)), len(errors)) - 1]
    predicted = model.predict(inputs(split.test))
    return Outcome.of(split, predicted - reach, predicted + reach)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--command", choices=["train", "auto"], default="train")
    parser.add_argument("--sets", nargs="+", default=[])
    parser.add_argument("extra", nargs="*")
    args = parser.parse_args()

    coverages: list[float] = []
    ratios: list[float] = []
    print(f"{'table':16}{'coverage':>10}{'width':>10}{'CatBoost':>10}{'width':>10}{'ratio':>8}")
    for spec in json.loads((args.folder / "sets.json").read_text()):
        if spec["task"] != "regression" or (args.sets and spec["name"] not in args.sets):
            continue
        table = pd.read_csv(args.folder / f"{spec['name']}.csv", keep_default_na=False, na_values=[""])
        splits = [split_of(table, spec["target"], False, number) for number in range(spec["splits"])]
        own = Outcome.averaged([by_nntop(split, args.command, args.extra) for split in splits])
        peer = Outcome.averaged([by_catboost(split) for split in splits])
        coverages.append(own.coverage)
        ratios.append(own.width / peer.width)
        figures = f"{own.coverage:10.1%}{own.width:10.4g}{peer.coverage:10.1%}{peer.width:10.4g}{ratios[-1]:8.2f}"
        print(f"{spec['name']:16}{figures}", flush=True)
    print(f"Coverage: mean {mean(coverages):.1%}, least {min(coverages):.1%}")
    narrower = sum(ratio < 1 for ratio in ratios)
    print(f"Width over CatBoost's: geometric mean {geometric_mean(ratios):.2f}, narrower on {narrower} of {len(ratios)}")


if __name__ == "__main__":
    main()
