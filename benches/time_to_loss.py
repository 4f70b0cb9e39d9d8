"""How long a user waits for a loss: fastlm beside lm, and both beside their peers."""

from pathlib import Path
from statistics import median

from workloads import Curve, Workload, table

LM_EPOCHS = 40
MARGIN = 1.02
PEER_SECONDS = 4.0


def seconds_to(goal: float, curve: Curve) -> float:
    return next((seconds for seconds, loss in curve if loss <= goal), float("inf"))


def race(workloads: list[Workload], seeds: int) -> None:
    """For each seed, the goal is within 2% of lm's loss after 40 epochs. Both start from the same weights."""
    print("name        lm s  fastlm s  lm/fastlm  each seed")
    for workload in workloads:
        times = []
        for seed in range(1, seeds + 1):
            slow = workload.train("lm", "--seed", seed, "--epochs", LM_EPOCHS)
            goal = MARGIN * slow[-1][1]
            fast = workload.train("fastlm", "--seed", seed, "--goal", goal, "--time", 2 * slow[-1][0])
            times.append((seconds_to(goal, slow), seconds_to(goal, fast)))
        lm, fastlm = map(median, zip(*times))
        gains = sorted(slow / fast for slow, fast in times)
        each = " ".join(f"{gain:.1f}" for gain in gains)
        print(f"{workload.name:8}{lm:8.3f}{fastlm:10.3f}{median(gains):11.1f}  {each}", flush=True)


def chart(workload: Workload, path: Path) -> None:
    """Draws the loss against seconds, and prints when each contestant came to a few losses."""
    import matplotlib.pyplot as plt

    import peers

    _, x, y = table(workload)
    curves = {f"nntop {name}": workload.train(name, "--time", PEER_SECONDS)[1:] for name in ["fastlm", "lm"]}
    for name, peer in peers.CONTESTANTS.items():
        curves[name] = peers.curve(peer(workload.sizes, x, y), y, PEER_SECONDS)

    goals = [1e-2, 1e-3, 3e-4]
    print(f"{'seconds to an MSE of':28}" + "".join(f"{goal:8g}" for goal in goals) + "  last MSE")
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "nntop"})
    figure, axes = plt.subplots(figsize=(8, 4.2), layout="constrained")
    for name, curve in curves.items():
        print(f"{name:28}" + "".join(f"{seconds_to(goal, curve):8.2f}" for goal in goals) + f"{curve[-1][1]:10.2e}")
        axes.loglog(*zip(*curve), label=name, linewidth=2.4 if name.startswith("nntop") else 1.2)
    axes.axhline(1e-4, color="grey", linestyle=":", label="the noise in the targets")
    net = "-".join(map(str, workload.sizes))
    axes.set(xlabel="seconds", ylabel="training MSE", title=f"{net} on {workload.rows:,} rows")
    axes.grid(alpha=0.25)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(path, metadata={"Date": None})
