"""The Adam nets of nntop auto beside the same net in PyTorch, and auto's time on many rows.

    benches/run minibatch            an epoch of each, on one thread
    benches/run minibatch --scale    also the whole of auto on 10,000, 100,000 and a million rows

Both nets have a learned scale for each input and three layers of 64 SiLU units with dropout, in f32,
under Adam, and score the held-out rows after each epoch.
"""

import argparse
import csv
import json
import re
import shutil
import time
from statistics import median

import torch

from common import SCRATCH, nntop, smooth_table, usage_of

# Rows, inputs and effort. The batch is a tenth of the rows, and at most 128. auto multiplies a small
# table's effort by 2.5, which would widen its net beyond the peer's.
WORKLOADS = [(500, 8, 0.4), (3000, 8, 1.0), (3000, 64, 1.0)]
ROUNDS = 3


class Net(torch.nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.scales = torch.nn.Parameter(torch.ones(inputs))
        hidden = [(torch.nn.Linear(width, 64), torch.nn.SiLU(), torch.nn.Dropout(0.1)) for width in (inputs, 64, 64)]
        self.layers = torch.nn.Sequential(*(part for layer in hidden for part in layer), torch.nn.Linear(64, 1))

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        outputs: torch.Tensor = self.layers(rows * self.scales)
        return outputs


def torch_epoch(x: torch.Tensor, y: torch.Tensor) -> float:
    fitted = len(x) * 4 // 5
    batches = -(-fitted // min(len(x) // 10, 128))
    net = Net(x.shape[1])
    optimiser = torch.optim.Adam(net.parameters(), betas=(0.9, 0.95), fused=True)

    def epoch() -> float:
        began = time.process_time()
        net.train()
        for batch in torch.randperm(fitted).tensor_split(batches):
            optimiser.zero_grad()
            torch.nn.functional.mse_loss(net(x[batch]), y[batch]).backward()
            optimiser.step()
        net.eval()
        with torch.no_grad():
            torch.nn.functional.mse_loss(net(x[fitted:]), y[fitted:])
        return time.process_time() - began

    return median(epoch() for _ in range(20))


def own_epoch(flags: list[object], inputs: int) -> float:
    """From the whole time of each fold's net, preparation included."""
    folder = SCRATCH / nntop("auto", *flags, "--recipes", "adam", "--threads", 1)["run"]
    # The last point of a trial's curve tells how many epochs it took.
    [last_epoch] = re.findall(r"\((\d+), [^()]*\)\]", (folder / "trials/2.ron").read_text())
    with open(folder / "trials.csv") as trials:
        on_folds = [row for row in csv.DictReader(trials) if row["recipe"] == "adam" and row["validation"]]
    shutil.rmtree(folder)
    peer_weights = sum(weights.numel() for weights in Net(inputs).layers.parameters())
    # nntop also counts a few numbers for the scaling of each input.
    assert 1 <= int(on_folds[0]["weights"]) / peer_weights < 1.05, "the two nets differ"
    return median(float(row["seconds"]) for row in on_folds) / int(last_epoch)


def epochs() -> None:
    torch.set_num_threads(1)
    print(f"torch {torch.__version__}\n  rows  inputs  nntop ms  torch ms  torch/nntop")
    for rows, inputs, effort in WORKLOADS:
        flags, x, y = smooth_table("table", rows, inputs, 1)
        tensors = [torch.from_numpy(matrix).float() for matrix in (x, y)]
        rounds = [(own_epoch([*flags, "--effort", effort], inputs), torch_epoch(*tensors)) for _ in range(ROUNDS)]
        ours, theirs = map(median, zip(*rounds))
        print(f"{rows:6}{inputs:8}{ours * 1e3:10.2f}{theirs * 1e3:10.2f}{theirs / ours:13.1f}", flush=True)


def scale() -> None:
    print("     rows  processor seconds  per 1,000 rows  peak MB  RMSE")
    for rows in [10_000, 100_000, 1_000_000]:
        flags, _, _ = smooth_table("many", rows, 8, 1)
        usage = usage_of("auto", flags[0], "--json")
        seconds = usage.processor_seconds
        rmse = json.loads(usage.output)["metrics"]["test"]["rmse"]
        print(f"{rows:9}{seconds:19.0f}{seconds / rows * 1e3:16.2f}{usage.megabytes:9.0f}  {rmse:.4f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scale", action="store_true")
    options = parser.parse_args()
    epochs()
    if options.scale:
        scale()
