"""The contender that validation chose: how it does on the test nodes, and what it predicts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gmdash.analysis.compare import BySeed, paired
from gmdash.analysis.deciding import Verdict
from gmdash.analysis.intervals import Estimate, estimate
from gmdash.arrays import Floats
from gmdash.datasets import UNLABELLED, Graph, Split
from gmdash.datasets.node_table import NodeTable
from gmdash.methods import Prediction
from gmdash.methods.ensemble import Ensemble
from gmdash.runs.contender import Contender
from gmdash.runs.learning import MEANING
from gmdash.runs.scoring import SCORES, Evaluation, Score
from gmdash.seeding import stream
from gmdash.studies.close_leads import look_between
from gmdash.studies.comparison import Outcome
from gmdash.studies.comparison_words import RELATIONS, in_brief, seeds_of
from gmdash.training.metrics import macro_f1
from gmdash.wording import counted, joined, some_of

TESTED = ("f1", "balanced_accuracy", "accuracy")
DRAWS = 2000
FEW = 20  # test nodes of a class, below which its recall is only a hint


class ClassScore(NamedTuple):
    name: str
    test_nodes: int
    found: int
    recall: float
    low: float  # of the recall's 95% interval
    high: float
    false_alarms: int  # the test nodes of other classes that are given this one


def _interval(draws: Any, value: float) -> tuple[float, float]:
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    return min(low, value), max(high, value)


@dataclass(frozen=True, eq=False)
class Recommendation:
    graph: Graph
    split: Split
    contenders: Mapping[str, Contender]
    balanced: bool  # whether every class counted equally
    score: Score  # that it was chosen by
    validation: Mapping[str, BySeed]  # by contender, best first
    without_edges: list[str]  # those of them that ignore the graph
    probabilities: Floats  # nodes × classes: the mean over its seeds
    unlearned: Mapping[str, int]  # how many of each contender's seeds did not learn
    outcomes: Sequence[Outcome] = ()  # of further seeds, which come before its own

    @property
    def name(self) -> str:
        return next(iter(self.validation))

    def _lead(self, first: str, second: str) -> Estimate:
        lead = paired(self.validation[first], self.validation[second])
        assert lead
        return lead

    @property
    def close(self) -> list[str]:
        """The contenders that validation cannot tell from it."""
        decided = [{*own.comparison.names} for own in self.outcomes if own.decided]
        others = (name for name in list(self.validation)[1:] if {self.name, name} not in decided)
        return [name for name in others if not self._lead(self.name, name).excludes_zero]

    @property
    def open_pairs(self) -> list[tuple[str, str]]:
        """Itself with each close one; and the best with and without edges, if that is unclear."""
        pairs, (with_edges, without) = [(self.name, name) for name in self.close], self._rivals
        if self.graph_helps is False and self._lead(with_edges[0], without[0]).mean > 0:
            pairs.append((with_edges[0], without[0]))
        return list(dict.fromkeys(pairs))

    @property
    def _on_edges(self) -> Verdict:
        """What further seeds say of the best with edges, against the best without."""
        look = look_between(self.outcomes, *(names[0] for names in self._rivals))
        return look.verdict if look else "undecided"

    @cached_property
    def _test(self) -> Evaluation:
        hidden = np.zeros((0, 0), bool)
        prediction = Prediction(self.probabilities)
        return Evaluation(self.graph, self.split, prediction, hidden, self.split.test)

    @cached_property
    def test_scores(self) -> dict[str, float]:
        return {name: SCORES[name].measure(self._test) or 0.0 for name in TESTED}

    @cached_property
    def _uncertainty(self) -> tuple[Floats, list[float]]:
        """Draws of each class's recall, and of macro-F1, under Jeffreys' prior.

        Resampling would call a recall of 4 in 4 certain.
        """
        counts, rng = self._test.counts, stream(0, "advice")
        sizes, others = counts.sum(axis=1, keepdims=True), len(counts) - 1
        shapes = counts + np.where(np.eye(len(counts), dtype=bool), 0.5, 0.5 / others)
        recalls, f1 = [], []
        for _ in range(min(DRAWS, 10**7 // counts.size)):
            shares = rng.gamma(shapes)
            shares /= shares.sum(axis=1, keepdims=True)
            recalls.append(shares.diagonal().copy())
            f1.append(macro_f1(shares * sizes))
        return np.array(recalls), f1

    @property
    def interval(self) -> tuple[float, float]:
        """Of the test score that the choice went by."""
        recalls, f1 = self._uncertainty
        balanced = recalls[:, self._test.counts.any(axis=1)].mean(axis=1)
        draws = f1 if self.score.name == "f1" else balanced
        return _interval(draws, self.test_scores[self.score.name])

    @cached_property
    def classes(self) -> list[ClassScore]:
        counts, found = self._test.counts, []
        for label in np.flatnonzero(counts.any(axis=1)):
            size, hits = int(counts[label].sum()), int(counts[label, label])
            interval = _interval(self._uncertainty[0][:, label], hits / size)
            alarms, name = int(counts[:, label].sum()) - hits, self.graph.class_names[label]
            found.append(ClassScore(name, size, hits, hits / size, *interval, alarms))
        return found

    @cached_property
    def _rivals(self) -> tuple[list[str], list[str]]:
        """With edges, and without. An ensemble can lead through a member of either kind."""
        single = (n for n in self.validation if not isinstance(self.contenders[n].method, Ensemble))
        return [n for n in single if n not in self.without_edges], self.without_edges

    @property
    def graph_helps(self) -> bool | None:
        """Whether the best single model with edges clearly leads the best without."""
        with_edges, without = self._rivals
        if not (with_edges and without) or len(self.validation[self.name]) < 2:
            return None
        # If only models that read no values have the edges, their loss says nothing of the graph.
        comparable = any(self.contenders[name].method.reads_values for name in with_edges)
        return self._edges_lead or (False if comparable else None)

    @property
    def _edges_lead(self) -> bool:
        """The best of many leads by luck too, so each seed compares those that the others pick."""
        with_edges, without = self._rivals
        if self._on_edges != "undecided":
            return self._on_edges == "better"

        def fair(names: list[str], seed: int) -> float:
            rivals = (self.validation[name] for name in names)
            return max(rivals, key=lambda own: sum(own.values()) - own[seed])[seed]

        lead = estimate(fair(with_edges, n) - fair(without, n) for n in self.validation[self.name])
        return lead.excludes_zero and lead.mean > 0

    def headline(self) -> str:
        low, high = self.interval
        others = (name for name in TESTED if name != self.score.name)
        return (
            f"On {counted(len(self.split.test), 'test node')} that played no part in the choice, "
            f"its {self.score.title} is {self.test_scores[self.score.name]:.3f} (95% interval "
            f"{low:.2f} to {high:.2f}), with "
            f"{joined(f'{SCORES[n].title} {self.test_scores[n]:.3f}' for n in others)}."
        )

    def _on_the_graph(self) -> Iterator[str]:
        with_edges, without = self._rivals
        if not self.graph.topology.edges:
            yield "There are no edges, so only the features count."
        elif self.graph_helps is not None:
            look = look_between(self.outcomes, with_edges[0], without[0])
            lead = look.difference if look else self._lead(with_edges[0], without[0])
            by = f"{abs(lead.mean):.3f} in validation {self.score.title}"
            alone = f"{without[0]}, which ignores the edges"
            if self.graph_helps:
                yield f"The graph helps: {with_edges[0]} is above {alone}, by {by}."
            elif self._on_edges != "undecided":
                relation = RELATIONS[self._on_edges]
                yield f"The graph does not help: {with_edges[0]} is {relation} {alone}."
            elif lead.mean > 0:
                yield (
                    f"It is not clear whether the graph helps: {with_edges[0]} is above {alone}, "
                    f"by {by}, and that may be chance."
                )
            else:
                yield f"The graph does not help: no single model with edges is above {alone}."

    def _on_the_classes(self) -> Iterator[str]:
        rarest = min(self.classes, key=lambda own: own.test_nodes)
        if self.balanced:
            yield (
                f"Every class counts equally, so that a rare one is found. Of “{rarest.name}”, it "
                f"finds {rarest.found:,} of {counted(rarest.test_nodes, 'test node')}, with "
                f"{counted(rarest.false_alarms, 'false alarm')}. Without class weights, expect "
                "fewer of both. Its probabilities overstate the rare classes."
            )
        if rarest.test_nodes < FEW:
            unseen = ", and a gain from the graph could go unseen" * (self.graph_helps is False)
            yield (
                f"With {counted(rarest.test_nodes, 'test node')} of “{rarest.name}”, that class's "
                f"recall may be anywhere from {rarest.low:.0%} to {rarest.high:.0%}{unseen}."
            )

    def remarks(self) -> Iterator[str]:
        # Under either score, guessing gets one over the number of classes.
        if self.interval[0] <= 1 / len(self.classes):
            yield "That is not clearly better than guessing. Do not rely on its predictions."
        if idle := self.unlearned[self.name]:
            seeds = counted(len(self.validation[self.name]), "seed")
            yield f"In {idle} of {seeds} it did not learn: it was {MEANING}."
        yield from self._on_the_graph()
        yield from self._on_the_classes()
        if decided := in_brief([own for own in self.outcomes if own.decided]):
            yield f"On validation nodes, over {seeds_of(self.outcomes)}: {decided}"
        if len(self.validation) > 1 and not decided and len(self.validation[self.name]) < 2:
            yield "One seed cannot show whether its lead is clear."
        elif close := self.close:
            yield f"Validation cannot tell it from {some_of(close, 'or')}."

    def prediction_lines(self, table: NodeTable, all_nodes: bool = False) -> list[Any]:
        """A header, then the unlabelled nodes; or all nodes, if asked or if there are none."""
        graph, nodes = self.graph, np.flatnonzero(self.graph.y == UNLABELLED)
        if all_nodes := all_nodes or not nodes.size:
            nodes = np.arange(graph.nodes)
        names, own = np.array([*graph.class_names, ""], object), self.probabilities[nodes]
        columns = [
            (table.id_name, [table.typed_ids[node] for node in nodes.tolist()]),
            (f"predicted {table.label_name}", names[own.argmax(axis=1)].tolist()),
            *(
                (f"p({name})", column.round(3).tolist())
                for name, column in zip(graph.class_names, own.T.astype(float), strict=True)
            ),
        ]
        if all_nodes:
            part = np.where(graph.y == UNLABELLED, "unlabelled", "fitted").astype(object)
            part[self.split.test] = "test"
            columns += [(table.label_name, names[graph.y].tolist()), ("part", part.tolist())]
        header, cells = zip(*columns, strict=True)
        return [header, *zip(*cells, strict=True)]

    def validation_rows(self) -> list[dict[str, Any]]:
        rows = []
        for name, scores in self.validation.items():
            own, mean = self.contenders[name], estimate(scores.values())
            backbone = own.backbone.name if own.method.uses_backbone else None
            row = {"contender": name, "method": own.method.name, "backbone": backbone}
            scored = {f"val_{self.score.name}": mean.mean, "margin": mean.margin}
            rows.append({**row, **scored, "not_learned": self.unlearned[name]})
        return rows

    def class_rows(self) -> list[dict[str, Any]]:
        return [dict(zip(("class", *own._fields[1:]), own, strict=True)) for own in self.classes]

    def summary(self) -> dict[str, Any]:
        """All that is said of it, as JSON."""
        rows, (low, high) = self.validation_rows(), self.interval
        return {name: rows[0][name] for name in ("contender", "method", "backbone")} | {
            "class_weights": "balanced" if self.balanced else "none",
            "score": self.score.name,
            **self.test_scores,
            "low": low,
            "high": high,
            "test_nodes": len(self.split.test),
            "graph_helps": self.graph_helps,
            "close": self.close,
            "text": " ".join([f"Use {self.name}.", self.headline(), *self.remarks()]),
            "classes": self.class_rows(),
            "validation": rows,
        }
