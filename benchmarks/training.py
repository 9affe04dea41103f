"""The tuned path beside a plain PyG loop: GNNmim, two-layer GCN of width 128, equal epochs."""

import argparse
import copy
from typing import Any

import numpy as np
import torch
from sklearn.metrics import f1_score
from torch.nn import functional
from torch_geometric.nn import GCNConv

from benchmarks.common import DENSE_GRAPHS, as_worker, timed
from gmdash.cli.output import print_table
from gmdash.datasets import DATASETS, Source
from gmdash.experiments.run import Gaps, Run, pose
from gmdash.methods.gnnmim import GnnMim
from gmdash.methods.scaling import Scaler
from gmdash.missingness.mcar import UMcar
from gmdash.training import Training
from gmdash.training.trainer import ignore


class PlainGcn(torch.nn.Module):
    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        self.first, self.second = GCNConv(inputs, 128), GCNConv(128, classes)

    def forward(self, x: torch.Tensor, edges: torch.Tensor) -> torch.Tensor:
        hidden = functional.dropout(self.first(x, edges).relu(), 0.5, self.training)
        return self.second(hidden, edges)


def plain(run: Run) -> float:
    """The same run as one would write it from PyG's tutorial. Returns test macro-F1."""
    graph = run.source.load()
    split = run.splitter.draw(graph, run.seed)
    problem = pose(graph, split, run.gaps.draw(graph, run.seed), run.seed)
    scaled = torch.tensor(Scaler.fit(problem.x, problem.continuous).apply(problem.x))
    x, y = torch.cat([scaled.nan_to_num(), scaled.isnan()], 1), torch.tensor(graph.y)
    edges = torch.tensor(np.stack(graph.topology.adjacency.nonzero())).long()
    train, val, test = map(torch.tensor, split)

    torch.manual_seed(run.seed)
    model = PlainGcn(x.shape[1], graph.classes)
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    best = float("inf")
    for _ in range(run.training.epochs):
        model.train()
        optimiser.zero_grad()
        functional.cross_entropy(model(x, edges)[train], y[train]).backward()
        optimiser.step()
        model.eval()
        with torch.no_grad():
            logits = model(x, edges)[val]
        f1_score(y[val], logits.argmax(1), average="macro")
        if (loss := functional.cross_entropy(logits, y[val]).item()) < best:
            best, kept = loss, copy.deepcopy(model.state_dict())
    model.load_state_dict(kept)
    return float(f1_score(y[test], model(x, edges)[test].argmax(1), average="macro"))


def tuned(run: Run) -> float:
    return float(Run.compute([run], "cpu", ignore)[0]["f1"])


def _row(name: str, times: Any) -> dict[str, Any]:
    return {"graph": name, "plain s": times[0], "tuned s": times[1], "times": times[0] / times[1]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    as_worker()

    def make(name: str, seed: int, epochs: int) -> Run:
        training = Training(epochs=epochs, patience=epochs)
        return Run(Source(DATASETS[name]()), Gaps(UMcar(), 0.5), GnnMim(), seed, training=training)

    rows, totals = [], np.zeros(2)
    for name in DENSE_GRAPHS:
        times, scores = np.zeros(2), np.zeros((2, arguments.seeds))
        for seed in range(arguments.seeds):
            # The two alternate, so a busy moment of the machine falls on both.
            for side, train in enumerate((plain, tuned)):
                train(make(name, seed, 2))
                scores[side, seed], seconds = timed(train, make(name, seed, arguments.epochs))
                times[side] += seconds
        totals += times
        rows.append(
            _row(name, times) | dict(zip(("plain F1", "tuned F1"), scores.mean(1), strict=True))
        )
    print_table([*rows, _row("total", totals) | {"plain F1": None, "tuned F1": None}])


if __name__ == "__main__":
    main()
