"""Other libraries' trainers, each as a function that takes one step."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
import torch_levenberg_marquardt as tlm
from sklearn.neural_network import MLPRegressor

from workloads import Array, Curve

Sizes = tuple[int, ...]
BATCH = 256
RATE = 0.01


@dataclass
class Peer:
    step: Callable[[], object]
    predict: Callable[[], Array]


def curve(peer: Peer, y: Array, seconds: float) -> Curve:
    """The clock stops while the loss is measured."""
    points: Curve = []
    spent = 0.0
    while spent < seconds:
        began = time.perf_counter()
        peer.step()
        spent += time.perf_counter() - began
        points.append((spent, float(np.mean((peer.predict().reshape(y.shape) - y) ** 2))))
    return points


class TorchFit:
    """A tanh net from a Glorot start, as nntop's, with its rows."""

    def __init__(self, sizes: Sizes, x: Array, y: Array, precision: torch.dtype) -> None:
        torch.manual_seed(1)
        layers: list[torch.nn.Module] = []
        for before, units in pairwise(sizes):
            linear = torch.nn.Linear(before, units)
            torch.nn.init.xavier_uniform_(linear.weight)
            torch.nn.init.zeros_(linear.bias)
            layers += [linear, torch.nn.Tanh()]
        self.net = torch.nn.Sequential(*layers[:-1]).to(precision)
        self.x = torch.from_numpy(x).to(precision)
        self.y = torch.from_numpy(y).to(precision)

    def gradient(self, rows: torch.Tensor | slice = slice(None)) -> torch.Tensor:
        self.net.zero_grad()
        loss = torch.nn.functional.mse_loss(self.net(self.x[rows]), self.y[rows])
        loss.backward()
        return loss

    def peer(self, step: Callable[[], object]) -> Peer:
        return Peer(step, lambda: self.net(self.x).detach().double().numpy())


def torch_lm(sizes: Sizes, x: Array, y: Array, slice_rows: int = 4096) -> Peer:
    fit = TorchFit(sizes, x, y, torch.float64)
    module = tlm.training.LevenbergMarquardtModule(
        fit.net, tlm.loss.MSELoss(), solve_method="cholesky", max_batch_size=slice_rows
    )
    return fit.peer(lambda: module.training_step(fit.x, fit.y))


def torch_sgd(sizes: Sizes, x: Array, y: Array) -> Peer:
    fit = TorchFit(sizes, x, y, torch.float64)
    optimiser = torch.optim.SGD(fit.net.parameters(), lr=RATE, momentum=0.9)
    return fit.peer(lambda: optimiser.step(fit.gradient))


def torch_adam(sizes: Sizes, x: Array, y: Array) -> Peer:
    fit = TorchFit(sizes, x, y, torch.float32)
    optimiser = torch.optim.Adam(fit.net.parameters(), lr=RATE, fused=True)

    def epoch() -> None:
        for rows in torch.randperm(len(x)).split(BATCH):
            fit.gradient(rows)
            optimiser.step()

    return fit.peer(epoch)


def torch_lbfgs(sizes: Sizes, x: Array, y: Array) -> Peer:
    fit = TorchFit(sizes, x, y, torch.float32)
    optimiser = torch.optim.LBFGS(fit.net.parameters(), max_iter=10, max_eval=50, line_search_fn="strong_wolfe")
    return fit.peer(lambda: optimiser.step(fit.gradient))


def sklearn_mlp(sizes: Sizes, x: Array, y: Array) -> Peer:
    net = MLPRegressor(
        hidden_layer_sizes=sizes[1:-1],
        activation="tanh",
        alpha=0,
        batch_size=BATCH,
        learning_rate_init=RATE,
        random_state=1,
    )
    return Peer(lambda: net.partial_fit(x, y.squeeze()), lambda: net.predict(x))


CONTESTANTS: dict[str, Callable[[Sizes, Array, Array], Peer]] = {
    "torch-levenberg-marquardt": torch_lm,
    "PyTorch Adam": torch_adam,
    "PyTorch L-BFGS": torch_lbfgs,
    "scikit-learn MLP": sklearn_mlp,
}
