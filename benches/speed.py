"""nntop's epochs beside its peers', measured in turn in one run. docs/performance.md has the method."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import numpy as np
import scipy.linalg
import threadpoolctl
import torch
import torch_levenberg_marquardt as tlm

from common import BINARY, ENVIRONMENT, SCRATCH, epoch_seconds, nntop, smooth_table

# Rows, layer sizes, and the multiple of the dense floor that an lm epoch should stay under.
WORKLOADS = {
    "small": (1_024, [8, 50, 1], 1.3),
    "tall": (102_400, [8, 20, 1], 1.0),
    "wide": (20_480, [20, 50, 1], 0.75),
    "multi": (10_240, [16, 30, 10], 0.06),
    "deep": (10_240, [12, 24, 16, 3], 0.5),
}
EPOCHS = 10
ROUNDS = 5
CORES = len(os.sched_getaffinity(0))


def timed(work, times=EPOCHS):
    def once():
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    seconds = median(once() for _ in range(times))
    time.sleep(0.3)  # Lets the library's threads stop spinning before the next contestant starts.
    return seconds


def own_epoch(flags, sizes, algorithm, *more):
    hidden = "x".join(map(str, sizes[1:-1]))
    summary = nntop("train", *flags, "--hidden", hidden, "--algorithm", algorithm, "--epochs", EPOCHS, *more)
    assert summary["epochs"] == EPOCHS and summary["sizes"] == sizes, summary
    return median(epoch_seconds(summary))


def side_by_side(work):
    """The time per result when every core does the same work alone: the best that threads could do."""
    with ThreadPoolExecutor(CORES) as pool:
        return median(pool.map(lambda _: work(), range(CORES))) / CORES


def dense_floor(rows, sizes):
    """A timer for forming JᵀJ from a ready-made Jacobian and factoring it once."""
    weights = sum((before + 1) * units for before, units in zip(sizes, sizes[1:]))
    jacobian = np.random.default_rng(2).standard_normal((rows * sizes[-1], weights))

    def work():
        product = scipy.linalg.blas.dsyrk(1.0, jacobian.T, lower=1)
        product[np.diag_indices(weights)] += 1e-3
        scipy.linalg.cholesky(product, lower=True, overwrite_a=True, check_finite=False)

    return lambda: timed(work, 3)


def torch_net(sizes):
    torch.manual_seed(1)
    layers = [part for pair in zip(sizes, sizes[1:]) for part in (torch.nn.Linear(*pair), torch.nn.Tanh())]
    return torch.nn.Sequential(*layers[:-1]).double()


def torch_sgd(sizes, x, y):
    net = torch_net(sizes)
    optimiser = torch.optim.SGD(net.parameters(), lr=0.01, momentum=0.9)

    def work():
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(net(x), y).backward()
        optimiser.step()

    return timed(work)


def torch_lm(sizes, x, y):
    def with_slices(rows):
        module = tlm.training.LevenbergMarquardtModule(
            torch_net(sizes), tlm.loss.MSELoss(), solve_method="cholesky", max_batch_size=rows
        )
        return timed(lambda: module.training_step(x, y))

    return min(with_slices(1024), with_slices(4096))


def in_turn(*timers):
    """Each timer's median over several rounds, so that a slow spell of the machine hits them alike."""
    return map(median, zip(*([timer() for timer in timers] for _ in range(ROUNDS))))


def workloads():
    print("name    lm ms  floor ms  lm/floor  aim   torch lm ms  gdm ms  torch sgd ms  sgd/gdm  1 thread/all  ceiling")
    for name, (rows, sizes, aim) in WORKLOADS.items():
        flags, x, y = smooth_table(name, rows, sizes[0], sizes[-1])
        x, y = torch.from_numpy(x), torch.from_numpy(y)
        single = lambda: own_epoch(flags, sizes, "lm", "--threads", 1)
        floor, lm, alone, apart, gdm, sgd = in_turn(
            dense_floor(rows, sizes),
            lambda: own_epoch(flags, sizes, "lm"),
            single,
            lambda: side_by_side(single),
            lambda: own_epoch(flags, sizes, "gdm"),
            lambda: torch_sgd(sizes, x, y),
        )
        print(
            f"{name:6}{lm * 1e3:7.1f}{floor * 1e3:10.1f}{lm / floor:10.3f}  {aim:<6}{torch_lm(sizes, x, y) * 1e3:11.0f}"
            f"{gdm * 1e3:8.2f}{sgd * 1e3:14.2f}{sgd / gdm:9.1f}{alone / lm:14.2f}{alone / apart:9.2f}",
            flush=True,
        )


def whole_process(*arguments):
    """Seconds and peak megabytes. GNU time measures, as a child of this process would inherit its size."""
    line = ["time", "-f", "%e %M", "-o", SCRATCH / "usage", BINARY, *map(str, arguments)]
    subprocess.run(line, capture_output=True, cwd=SCRATCH, env=ENVIRONMENT, check=True)
    seconds, kilobytes = map(float, (SCRATCH / "usage").read_text().split())
    return seconds, kilobytes * 1024 / 1e6


def scale():
    flags = "train parabola-gd --epochs 1000000 --goal 0 --min-grad 0".split()
    rate = median(1e6 / whole_process(*flags)[0] for _ in range(3))
    print(f"\nthe parabola under gd: {rate:,.0f} epochs a second, with the history on disk")
    for rows in [100_000, 1_000_000]:
        flags, _, _ = smooth_table("many", rows, 8, 1)
        seconds, megabytes = whole_process("train", *flags, "--hidden", 20, "--algorithm", "lm", "--epochs", EPOCHS)
        epoch = own_epoch(flags, [8, 20, 1], "lm")
        print(f"{rows:,} rows of 8-20-1: {epoch * 1e3:.0f} ms an lm epoch; {seconds:.2f} s and {megabytes:.0f} MB in all")
    own, numpy = in_turn(
        lambda: whole_process("inspect", *flags)[0], lambda: timed(lambda: np.loadtxt(flags[0], delimiter=",", skiprows=1), 1)
    )
    size = os.path.getsize(flags[0]) / 1e6
    print(f"a CSV file of {size:.0f} MB: read and prepared in {own:.2f} s; numpy.loadtxt reads it in {numpy:.2f} s")


if __name__ == "__main__":
    kernels = {pool["architecture"] for pool in threadpoolctl.threadpool_info() if "architecture" in pool}
    print(f"{CORES} cores; scipy {scipy.__version__} on OpenBLAS's {'/'.join(kernels)} kernels; torch {torch.__version__}")
    workloads()
    scale()
