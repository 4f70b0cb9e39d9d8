"""How near `nntop optimise --suggest` comes to a known minimum, beside random search and a Gaussian process.

    benches/run suggest [--seeds 8]

All three begin from the same random points, five for each input, and then choose six batches of four.
The Gaussian process has a Matérn kernel and takes the greatest expected improvement, believing its own
mean within a batch. The regret is the least value found, less the true minimum.
"""

import argparse
import io
import shutil
import subprocess
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

import numpy as np
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

from common import BINARY, ENVIRONMENT, SCRATCH, Floats, nntop

FIRST_PER_INPUT = 5
BATCHES = 6
BATCH = 4

Chooser = Callable[[Floats, Floats, np.random.Generator], Floats]


@dataclass(frozen=True)
class Surface:
    """Over the unit box."""

    name: str
    inputs: int
    least: float
    at: Callable[[Floats], Floats]


def branin(u: Floats) -> Floats:
    x, y = 15 * u[:, 0] - 5, 15 * u[:, 1]
    return (y - 5.1 * x**2 / (4 * np.pi**2) + 5 * x / np.pi - 6) ** 2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x) + 10


def camel(u: Floats) -> Floats:
    x, y = 4 * u[:, 0] - 2, 2 * u[:, 1] - 1
    return (4 - 2.1 * x**2 + x**4 / 3) * x**2 + x * y + (4 * y**2 - 4) * y**2


def hartmann(steepness: list[list[float]], centres: list[list[float]]) -> Callable[[Floats], Floats]:
    def at(u: Floats) -> Floats:
        squares = (np.array(steepness) * (u[:, None, :] - np.array(centres) / 1e4) ** 2).sum(axis=2)
        return -np.exp(-squares) @ np.array([1.0, 1.2, 3.0, 3.2])

    return at


HARTMANN_3 = hartmann(
    [[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]],
    [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]],
)
HARTMANN_6 = hartmann(
    [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14]],
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ],
)
SURFACES = [
    Surface("Branin", 2, 0.397887, branin),
    Surface("Six-hump camel", 2, -1.031628, camel),
    Surface("Hartmann 3", 3, -3.86278, HARTMANN_3),
    Surface("Hartmann 6", 6, -3.32237, HARTMANN_6),
]


def by_nntop(x: Floats, y: Floats, _: np.random.Generator) -> Floats:
    names = list("abcdefgh"[: x.shape[1]])
    np.savetxt(SCRATCH / "tried.csv", np.c_[x, y], delimiter=",", header=",".join([*names, "y"]), comments="")
    nntop("train", "tried.csv", "--target", "y", "--members", 5, "--split", "none", "--out", "model")
    bounds = [word for name in names for word in ("--bound", f"{name}=0..1")]
    line = [str(BINARY), "optimise", "model", "--minimise", "y", "--suggest", str(BATCH), *bounds]
    rows = subprocess.run(line, cwd=SCRATCH, env=ENVIRONMENT, capture_output=True, text=True, check=True).stdout
    shutil.rmtree(SCRATCH / "model")
    return np.loadtxt(io.StringIO(rows), delimiter=",", skiprows=1, usecols=range(len(names)), ndmin=2)


def at_random(x: Floats, _: Floats, rng: np.random.Generator) -> Floats:
    return rng.uniform(size=(BATCH, x.shape[1]))


def by_gaussian_process(x: Floats, y: Floats, rng: np.random.Generator) -> Floats:
    kernel = ConstantKernel() * Matern(np.full(x.shape[1], 0.3), (0.03, 10), nu=2.5)
    kernel = GaussianProcessRegressor(kernel, alpha=1e-6, normalize_y=True).fit(x, y).kernel_
    for _ in range(BATCH):
        process = GaussianProcessRegressor(kernel, alpha=1e-6, normalize_y=True, optimizer=None).fit(x, y)
        near_best = np.clip(x[y.argmin()] + rng.normal(0, 0.05, (1000, x.shape[1])), 0, 1)
        options = np.vstack([rng.uniform(size=(3000, x.shape[1])), near_best])
        mean, deviation = process.predict(options, return_std=True)
        lead = (y.min() - mean) / (deviation + 1e-12)
        best = np.argmax(deviation * (lead * norm.cdf(lead) + norm.pdf(lead)))
        x, y = np.vstack([x, options[best]]), np.append(y, mean[best])
    return x[-BATCH:]


def regret(surface: Surface, choose: Chooser, seed: int) -> float:
    rng = np.random.default_rng(seed)
    x = rng.uniform(size=(FIRST_PER_INPUT * surface.inputs, surface.inputs))
    for _ in range(BATCHES):
        x = np.vstack([x, choose(x, surface.at(x), rng)])
    return float(surface.at(x).min() - surface.least)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=8)
    seeds = range(parser.parse_args().seeds)
    warnings.simplefilter("ignore")
    choosers: dict[str, Chooser] = {"nntop": by_nntop, "random": at_random, "GP": by_gaussian_process}
    print(f"{'median regret':16}", *(f"{name:>10}" for name in choosers))
    for surface in SURFACES:
        regrets = [median(regret(surface, choose, seed) for seed in seeds) for choose in choosers.values()]
        print(f"{surface.name:16}", *(f"{own:10.3g}" for own in regrets), flush=True)


if __name__ == "__main__":
    main()
