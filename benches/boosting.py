"""nntop's test error beside untuned CatBoost's and LightGBM's, on the same splits in the same run.

    benches/run boosting FOLDER                       nntop auto
    benches/run boosting FOLDER --command train       nntop train, with its defaults
    benches/run boosting FOLDER --sets sonar -- --effort 4

FOLDER holds CSV files and a sets.json: a list of {"name", "target", "task", "splits"}, in which the
task is "regression" or "classification". Each split tests on another quarter of NAME.csv, with the
classes in proportion, and trains on at most 3,000 of the other rows. An error is the RMSE or the log
loss. Anything after `--` goes to nntop.
"""

import argparse
import io
import json
import resource
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, mean, median

import catboost
import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from common import BINARY, ENVIRONMENT, SCRATCH

MOST_TRAINING_ROWS = 3000
LEAST_PROBABILITY = 1e-4
PEERS = ["CatBoost", "LightGBM"]


@dataclass(frozen=True)
class Split:
    train: pd.DataFrame
    test: pd.DataFrame
    target: str
    has_classes: bool

    def inputs(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.drop(columns=self.target)

    def categories(self) -> list[str]:
        return list(self.inputs(self.train).select_dtypes(exclude="number").columns)

    def error(self, answers: pd.DataFrame) -> float:
        """`answers` has one column of numbers, or a column of probabilities under each label."""
        actual = self.test[self.target]
        if not self.has_classes:
            return float(np.sqrt(np.mean((answers.iloc[:, 0].to_numpy() - actual.to_numpy()) ** 2)))
        chances = [answers[label].iloc[row] if label in answers else 0.0 for row, label in enumerate(actual)]
        return float(-np.log(np.maximum(chances, LEAST_PROBABILITY)).mean())


def split_of(table: pd.DataFrame, target: str, has_classes: bool, number: int) -> Split:
    order: NDArray[np.int64] = np.random.RandomState(0).permutation(len(table))
    if has_classes:
        order = order[np.argsort(table[target].to_numpy()[order], kind="stable")]
    is_test = np.isin(np.arange(len(table)), order[number % 4 :: 4])
    return Split(table[~is_test].head(MOST_TRAINING_ROWS), table[is_test], target, has_classes)


def by_nntop(split: Split, command: str, extra: list[str]) -> pd.DataFrame:
    def run(*words: str) -> str:
        line = [str(BINARY), *words]
        return subprocess.run(line, cwd=SCRATCH, env=ENVIRONMENT, capture_output=True, text=True, check=True).stdout

    split.train.to_csv(SCRATCH / "train.csv", index=False)
    split.test.to_csv(SCRATCH / "test.csv", index=False)
    task = "classification" if split.has_classes else "regression"
    flags = ["--test", "test.csv", "--target", split.target, "--task", task, "--out", "model", "--json"]
    run(command, "train.csv", *flags, *extra)
    answers = pd.read_csv(io.StringIO(run("predict", "model", "test.csv")))
    shutil.rmtree(SCRATCH / "model")
    return answers.rename(columns={f"p({label})": label for label in split.train[split.target].unique()})


def by_catboost(split: Split) -> pd.DataFrame:
    def inputs(rows: pd.DataFrame) -> pd.DataFrame:
        return split.inputs(rows).fillna(dict.fromkeys(split.categories(), "missing"))

    kind = catboost.CatBoostClassifier if split.has_classes else catboost.CatBoostRegressor
    model = kind(verbose=False, allow_writing_files=False, cat_features=split.categories(), thread_count=1)
    model.fit(inputs(split.train), split.train[split.target])
    if split.has_classes:
        return pd.DataFrame(model.predict_proba(inputs(split.test)), columns=model.classes_)
    return pd.DataFrame(model.predict(inputs(split.test)))


def by_lightgbm(split: Split) -> pd.DataFrame:
    def inputs(rows: pd.DataFrame) -> pd.DataFrame:
        typed = split.inputs(rows).astype(dict.fromkeys(split.categories(), "category"))
        return typed.set_axis(range(typed.shape[1]), axis="columns")

    if split.has_classes:
        classifier = lightgbm.LGBMClassifier(verbose=-1, n_jobs=1).fit(inputs(split.train), split.train[split.target])
        return pd.DataFrame(classifier.predict_proba(inputs(split.test)), columns=classifier.classes_)
    regressor = lightgbm.LGBMRegressor(verbose=-1, n_jobs=1).fit(inputs(split.train), split.train[split.target])
    return pd.DataFrame(regressor.predict(inputs(split.test)))


def processor_seconds() -> float:
    usages = [resource.getrusage(whose) for whose in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measure(answer: Callable[[Split], pd.DataFrame], splits: list[Split]) -> tuple[float, float]:
    """The mean error, and the mean processor seconds to train and predict."""
    began = processor_seconds()
    error = mean(split.error(answer(split)) for split in splits)
    return error, (processor_seconds() - began) / len(splits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--command", nargs="+", choices=["auto", "train"], default=["auto"])
    parser.add_argument("--sets", nargs="+", default=[])
    parser.add_argument("--shift", type=int, default=0, help="begin with a later quarter")
    words = sys.argv[1:]
    cut = words.index("--") if "--" in words else len(words)
    options = parser.parse_args(words[:cut])

    def own(command: str) -> Callable[[Split], pd.DataFrame]:
        return lambda split: by_nntop(split, command, words[cut + 1 :])

    contestants = {command: own(command) for command in options.command}
    contestants |= {"CatBoost": by_catboost, "LightGBM": by_lightgbm}
    results: dict[str, list[tuple[float, float]]] = {name: [] for name in contestants}
    print(f"{'set':12}", *(f"{name:>10} {'seconds':>7}" for name in contestants))
    for spec in json.loads((options.folder / "sets.json").read_text()):
        if options.sets and spec["name"] not in options.sets:
            continue
        table = pd.read_csv(options.folder / f"{spec['name']}.csv", keep_default_na=False, na_values=[""])
        numbers = range(options.shift, options.shift + spec["splits"])
        splits = [split_of(table, spec["target"], spec["task"] == "classification", number) for number in numbers]
        for name, answer in contestants.items():
            results[name].append(measure(answer, splits))
        print(f"{spec['name']:12}", *(f"{each[-1][0]:10.4g} {each[-1][1]:7.1f}" for each in results.values()), flush=True)

    print("mean seconds:", ", ".join(f"{name} {mean(s for _, s in each):.1f}" for name, each in results.items()))
    for command in options.command:
        for peer in PEERS:
            ratios = [ours / theirs for (ours, _), (theirs, _) in zip(results[command], results[peer])]
            wins = sum(ratio < 1 for ratio in ratios)
            print(
                f"{command} over {peer}: median {median(ratios):.3f}, geometric mean {geometric_mean(ratios):.3f},",
                f"worst {max(ratios):.2f}, {wins} wins and {len(ratios) - wins} losses",
            )


if __name__ == "__main__":
    main()
