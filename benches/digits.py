"""Seconds to each digit on simulators without noise, beside a polynomial, a Gaussian process and PyTorch.

Each has 5,000 rows and one thread. An error is the RMSE on other rows, over the target's standard deviation.
The polynomial rises in degree and the process in rows, and only the fit that reaches a digit is timed.
The first two functions follow Surjanovic and Bingham's Virtual Library of Simulation Experiments.
"""

import csv
import time
import warnings
from collections.abc import Callable, Iterable

import numpy as np
import threadpoolctl
import torch
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import peers
from common import SCRATCH, Floats, nntop
from workloads import Curve

ROWS = 5000
SECONDS = 12
DIGITS = range(2, 7)


def between(u: Floats, *ranges: tuple[float, float]) -> Floats:
    """From ±1, a row for each input."""
    lows, highs = np.array(ranges).T
    return (lows + (u + 1) / 2 * (highs - lows)).T


def circuit(u: Floats) -> Floats:
    rb1, rb2, rf, rc1, rc2, gain = between(u, (50, 150), (25, 70), (0.5, 3), (1.2, 2.5), (0.25, 1.2), (50, 300))
    load = gain * (rc2 + 9)
    base = 12 * rb2 / (rb1 + rb2)
    return ((base + 0.74 + 0.74 * rf / rc1) * load + 11.35 * rf) / (load + rf)


def wing(u: Floats) -> Floats:
    area, aspect, sweep, taper, thickness, load = between(
        u, (150, 200), (6, 10), (-0.175, 0.175), (0.5, 1), (0.08, 0.18), (4250, 15000)
    )
    shape = (aspect / np.cos(sweep) ** 2) ** 0.6 * taper**0.04 * (100 * thickness / np.cos(sweep)) ** -0.3
    return 0.036 * area**0.758 * shape * load**0.49


def kinetics(u: Floats) -> Floats:
    """What there is of B at 24 times, as A turns into B and B into C."""
    amount, forming, decaying = between(u, (1, 2), (2, 3), (0.5, 1.5))[:, :, None]
    times = np.linspace(0.1, 3, 24)
    return amount * forming / (forming - decaying) * (np.exp(-decaying * times) - np.exp(-forming * times))


def own_curve(x: Floats, y: Floats) -> Curve:
    np.savetxt(SCRATCH / "exact.csv", np.c_[x, y], delimiter=",")
    targets = f"{x.shape[1] + 1}-{x.shape[1] + y.shape[1]}"
    summary = nntop("train", "exact.csv", "--target", targets, "--threads", 1, "--time", SECONDS)
    with open(SCRATCH / summary["run"] / "history.csv") as history:
        return [(float(row["seconds"]), float(row["test"])) for row in csv.DictReader(history)]


def fits(models: Iterable[Callable[[], Floats]], truth: Floats) -> Curve:
    """The seconds and the MSE of ever larger fits."""
    curve: Curve = []
    for answers in models:
        began = time.perf_counter()
        error = float(np.mean((answers() - truth) ** 2))
        curve.append((time.perf_counter() - began, error))
    return curve


def curves(simulator: Callable[[Floats], Floats], inputs: int) -> dict[str, Curve]:
    x, new = np.random.default_rng(1).uniform(-1, 1, (2, ROWS, inputs))
    known, unknown = (simulator(rows).reshape(ROWS, -1) for rows in (x, new))
    y, truth = ((values - known.mean(axis=0)) / known.std(axis=0) for values in (known, unknown))

    def polynomial(degree: int) -> Callable[[], Floats]:
        return lambda: make_pipeline(PolynomialFeatures(degree), LinearRegression()).fit(x, y).predict(new)

    def process(rows: int) -> Callable[[], Floats]:
        model = GaussianProcessRegressor(ConstantKernel() * RBF(np.full(inputs, 3.0)), alpha=1e-9)
        return lambda: model.fit(x[:rows], y[:rows]).predict(new).reshape(truth.shape)

    found = {
        "nntop": own_curve(x, y),
        "polynomial": fits(map(polynomial, range(2, 9)), truth),
        "Gaussian process": fits(map(process, [100, 200, 400, 800]), truth),
    }
    for name, trainer in [("PyTorch Adam", peers.torch_adam), ("PyTorch L-BFGS", peers.torch_lbfgs)]:
        # These are let off with their training error.
        found[name] = peers.curve(trainer((inputs, 20, 12, y.shape[1]), x, y), y, SECONDS)
    return found


def main() -> None:
    warnings.simplefilter("ignore")
    threadpoolctl.threadpool_limits(1)
    torch.set_num_threads(1)
    for simulator, inputs in [(circuit, 6), (wing, 6), (kinetics, 3)]:
        print(f"{simulator.__name__:18}", *(f"{10.0**-digits:7.0e}" for digits in DIGITS), "   least")
        for name, curve in curves(simulator, inputs).items():
            times = [next((at for at, mse in curve if mse**0.5 <= 10.0**-digits), np.nan) for digits in DIGITS]
            least = min(mse for _, mse in curve) ** 0.5
            print(f"{name:18}", *(f"{seconds:7.2f}" for seconds in times), f"{least:8.1e}", flush=True)


if __name__ == "__main__":
    main()
