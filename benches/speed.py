"""nntop's speed beside its peers', measured in turn in one run. docs/performance.md has the method."""

import argparse
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

import numpy as np
import scipy.linalg
import threadpoolctl

import time_to_loss
from common import ROOT, SCRATCH
from workloads import MILLION, STANDARD, TALL, Workload, table

Timer = Callable[[], float]
EPOCHS = 6
CORES = len(os.sched_getaffinity(0))
PARTS = ["loss", "chart", "epochs", "peers"]


def timed(work: Callable[[], object], times: int = EPOCHS) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    seconds = median(once() for _ in range(times))
    time.sleep(0.3)  # Lets the library's threads stop spinning before the next contestant starts.
    return seconds


def own_epoch(workload: Workload, algorithm: str, *more: object) -> float:
    # A small net takes more epochs, so that two runs side by side overlap.
    epochs = EPOCHS if workload.rows > 10_000 else 10 * EPOCHS
    curve = workload.train(algorithm, "--epochs", epochs, *more)
    return float(np.median(np.diff([seconds for seconds, _ in curve])))


def side_by_side(work: Timer) -> float:
    """The time per result when every core does the same work alone: the best that threads could do."""
    with ThreadPoolExecutor(CORES) as pool:
        return median(pool.map(lambda _: work(), range(CORES))) / CORES


def dense_floor(workload: Workload) -> Timer:
    """A timer for forming JᵀJ from a ready-made Jacobian and factoring it once."""
    jacobian = np.random.default_rng(2).random((workload.rows * workload.sizes[-1], workload.weights))

    def work() -> None:
        product = scipy.linalg.blas.dsyrk(1.0, jacobian.T, lower=1)
        product[np.diag_indices(workload.weights)] += 1e-3
        scipy.linalg.cholesky(product, lower=True, overwrite_a=True, check_finite=False)

    return lambda: timed(work, 3)


def in_turn(rounds: int, *timers: Timer) -> list[float]:
    """Each timer's median over several rounds, so that a slow spell of the machine hits them alike."""
    return [median(times) for times in zip(*([timer() for timer in timers] for _ in range(rounds)))]


def epochs(workloads: list[Workload], rounds: int) -> None:
    """An lm epoch beside the dense floor, and what threads gain. The serial share follows from Amdahl's law."""
    print("name    lm ms  floor ms  lm/floor  1 thread/all  ceiling  serial  on 32 cores")
    for workload in workloads:
        together = partial(own_epoch, workload, "lm")
        single = partial(together, "--threads", 1)
        floor, lm, alone, apart = in_turn(
            rounds, dense_floor(workload), together, single, partial(side_by_side, single)
        )
        serial = max(0.0, (lm - apart) / (alone - apart)) if CORES > 1 else float("nan")
        print(
            f"{workload.name:6}{lm * 1e3:7.1f}{floor * 1e3:10.1f}{lm / floor:10.3f}{alone / lm:14.2f}"
            f"{alone / apart:9.2f}{serial:8.0%}{1 / (serial + (1 - serial) / 32):13.1f}",
            flush=True,
        )


def peer_epochs(workloads: list[Workload], rounds: int) -> None:
    import peers

    print("name    lm ms  torch lm ms  gdm ms  torch sgd ms  sgd/gdm")
    for workload in workloads:
        _, x, y = table(workload)
        lm, gdm, sgd = in_turn(
            rounds,
            partial(own_epoch, workload, "lm"),
            partial(own_epoch, workload, "gdm"),
            partial(timed, peers.torch_sgd(workload.sizes, x, y).step),
        )
        other = min(timed(peers.torch_lm(workload.sizes, x, y, rows).step) for rows in [1024, 4096])
        print(f"{workload.name:6}{lm * 1e3:7.1f}{other * 1e3:13.0f}{gdm * 1e3:8.2f}{sgd * 1e3:14.2f}{sgd / gdm:9.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--only", nargs="+", metavar="WORKLOAD")
    parser.add_argument("--rounds", type=int, default=5, help="seeds, or turns of each timer")
    parser.add_argument(
        "--power-plant", type=os.path.abspath, metavar="FILE", help="UCI's Folds5x2_pp.xlsx, for `loss`"
    )
    parser.add_argument("--avx2", action="store_true", help="hold nntop and OpenBLAS to AVX2")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    if args.avx2 and os.environ.get("OPENBLAS_CORETYPE") != "Haswell":
        # OpenBLAS chose its kernels when it was loaded.
        forced = os.environ | {"NNTOP_SIMD": "avx2", "OPENBLAS_CORETYPE": "Haswell"}
        SCRATCH.rmdir()
        os.execve(sys.executable, [sys.executable, *sys.argv], forced)

    def chosen(workloads: list[Workload]) -> list[Workload]:
        return [workload for workload in workloads if not args.only or workload.name in args.only]

    kernels = {pool["architecture"] for pool in threadpoolctl.threadpool_info() if "architecture" in pool}
    print(f"{CORES} cores; scipy {scipy.__version__} on OpenBLAS's {'/'.join(kernels)} kernels")
    if "loss" in args.parts:
        real = [Workload("power", 9_568, (4, 20, 1), args.power_plant)] if args.power_plant else []
        time_to_loss.race(chosen([*STANDARD, MILLION, *real]), args.rounds)
    if "chart" in args.parts:
        time_to_loss.chart(TALL, ROOT / "docs/time-to-loss.svg")
    if "epochs" in args.parts:
        epochs(chosen(STANDARD), args.rounds)
    if "peers" in args.parts:
        peer_epochs(chosen(STANDARD), args.rounds)


if __name__ == "__main__":
    main()
