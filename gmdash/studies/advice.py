"""Which method suits a graph with its own gaps. Validation nodes alone decide."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Self, get_args

import numpy as np

from gmdash.analysis.compare import BySeed, ranking
from gmdash.analysis.intervals import Estimate, estimate
from gmdash.datasets import Graph, Source
from gmdash.datasets.splits import FixedTest
from gmdash.engine.blocking import compute
from gmdash.errors import InputError
from gmdash.methods import METHODS, Method
from gmdash.missingness import Gaps
from gmdash.missingness.mcar import UMcar
from gmdash.runs.contender import Contender
from gmdash.runs.grouping import by_seed
from gmdash.runs.run import Run
from gmdash.runs.scoring import SCORES, Score, f1, is_flattered
from gmdash.runs.task import Results, unlearned
from gmdash.store.store import Store
from gmdash.studies.close_leads import between, picks
from gmdash.studies.comparison import Comparison, Outcome
from gmdash.studies.recommendation import Recommendation
from gmdash.training import Backbone, Training
from gmdash.training.backbones import Gcn, Mlp, Sage

ClassWeights = Literal["auto", "none", "balanced"]

USUAL = ("gnnmim", "gnnmim-plus", "mean", "fp", "egs", "label-prop", "ensemble")
LARGE = 20_000  # nodes
WITHOUT_EDGES = ("gnnmim", "mean")  # these ignore the edges if their backbone does
ONLY_FOR_EDGES = ("gnnmim-plus", "fp", "egs", "label-prop")
ONLY_FOR_GAPS = ("mean", "fp", "egs")  # without gaps, gnnmim stands for these
RARE = 5  # a class is rare if the largest has more than so many times its nodes
NOTHING_MORE = Gaps(UMcar(), 0)


def defaults(nodes: int) -> tuple[tuple[str, ...], int]:
    """The methods to try, and the seeds. A large graph gets fewer, to keep the wait short."""
    return (USUAL, 5) if nodes <= LARGE else (("gnnmim", "label-prop"), 3)


def is_balanced(graph: Graph, class_weights: str) -> bool:
    """Whether every class is to count equally, in training and in the choice."""
    if class_weights not in get_args(ClassWeights):
        raise InputError(f"Class weights are auto, none or balanced, not '{class_weights}'.")
    counts = graph.class_counts[graph.class_counts > 0]
    rare = bool(counts.max() > RARE * counts.min())
    return rare if class_weights == "auto" else class_weights == "balanced"


def contender(method: Method, backbone: Backbone, balanced: bool) -> Contender:
    weights = {"class_weights": "balanced"} if balanced else {}
    if "class_weights" in type(method).model_fields:
        method = method.model_copy(update=weights)
    return Contender(method, backbone, Training.parse(weights))


def _without_edges(own: Contender) -> bool:
    baseline = own.method.name in WITHOUT_EDGES and isinstance(own.backbone, Mlp)
    return baseline or not own.method.reads_edges


@dataclass(frozen=True)
class Advice:
    """All seeds share one set of test nodes, so that no choice is made on any of them."""

    source: Source
    contenders: tuple[Contender, ...]  # of equally good ones, the first is chosen
    seeds: int
    balanced: bool
    outcomes: Sequence[Outcome] = field(default=(), compare=False)  # of its `unclear` ones

    @classmethod
    def of(
        cls,
        source: Source,
        names: Sequence[str] = (),
        seeds: int | None = None,
        class_weights: str = "auto",
    ) -> Self:
        """Each method on a GCN and on GraphSAGE, and some models without the edges."""
        graph = source.load()
        FixedTest().check(graph)
        usual, usual_seeds = defaults(graph.nodes)
        methods = [METHODS[name]() for name in names or usual]
        baselines = [METHODS[name]() for name in WITHOUT_EDGES]
        if graph.present.all() and "gnnmim" in (method.name for method in methods):
            methods, baselines = (
                [method for method in own if method.name not in ONLY_FOR_GAPS]
                for own in (methods, baselines)
            )
        pairs: list[tuple[Method, Backbone]] = [(method, Mlp()) for method in baselines]
        if graph.topology.edges:
            pairs += [(method, backbone) for method in methods for backbone in (Gcn(), Sage())]
        else:
            pairs += [(method, Mlp()) for method in methods if method.name not in ONLY_FOR_EDGES]
        balanced = is_balanced(graph, class_weights)
        distinct = dict.fromkeys(contender(*pair, balanced) for pair in pairs)
        return cls(source, tuple(distinct), usual_seeds if seeds is None else seeds, balanced)

    @property
    def score(self) -> Score:
        return SCORES["balanced_accuracy" if self.balanced else f1.name]

    @cached_property
    def named(self) -> dict[str, Contender]:
        """The backbone is part of the advice, so a name has it even where nothing differs."""
        return {
            own.method.title + f" ({own.backbone.title})" * own.method.uses_backbone: own
            for own in self.contenders
        }

    @cached_property
    def runs(self) -> dict[str, list[Run]]:
        """By contender."""
        method = self.contenders[0].method
        bare = [Run(self.source, NOTHING_MORE, method, n, FixedTest()) for n in range(self.seeds)]
        return {name: list(map(own.enter, bare)) for name, own in self.named.items()}

    @property
    def tasks(self) -> list[Run]:
        return [run for runs in self.runs.values() for run in runs]

    def _validated(self, results: Results) -> dict[str, BySeed]:
        """Best first, of the contenders whose seeds are all in."""
        score = f"val_{self.score.name}"
        found = {name: by_seed(runs, results, score) for name, runs in self.runs.items()}
        whole = {name: own for name, own in found.items() if len(own) == self.seeds}
        order = ranking(whole)
        # Those that further seeds have shown to be better than the first, the clearest first.
        ahead = {
            own.comparison.second.name: look.difference.mean
            for own in self.outcomes
            if [own.comparison.first.name] == order[:1] and (look := own.decision)
            if look.verdict == "worse"
        }
        return {name: whole[name] for name in [*sorted(ahead, key=ahead.__getitem__), *order]}

    def unclear(self, chosen: Recommendation) -> list[Comparison]:
        """On validation nodes, as the test nodes must play no part in the choice."""
        among = picks(len(self.named))
        return [
            own
            for first, second in chosen.open_pairs
            for own in between(self.runs, first, [second], self.score, among, on_validation=True)
        ]

    def validation(self, results: Results) -> dict[str, Estimate]:
        return {name: estimate(own.values()) for name, own in self._validated(results).items()}

    def unlearned(self, results: Results) -> dict[str, int]:
        """How many of each contender's seeds did not learn."""
        return {n: unlearned(results.get(run.key) for run in own) for n, own in self.runs.items()}

    def lacking(self, results: Results, store: Store) -> list[Run]:
        """The runs to compute anew, as they were stored without a fair score or predictions."""
        if any(run.key not in results for run in self.tasks):
            return []
        done = ((run, results[run.key].values) for run in self.tasks if not results[run.key].error)
        score = f"val_{self.score.name}"
        if old := [r for r, own in done if score not in own or is_flattered(r.method.name, own)]:
            return old
        best = self.runs.get(next(iter(self._validated(results)), ""), [])
        kept = store.predictions(best)
        return [run for run in best if run.key not in kept]

    def recommendation(self, results: Results, store: Store) -> Recommendation | None:
        """None until every run has ended, and if no contender came through."""
        scores = self._validated(results)
        ended = all(run.key in results for run in self.tasks)
        if not (ended and scores) or self.lacking(results, store):
            return None
        best, graph = next(iter(scores)), self.source.load()
        return Recommendation(
            graph=graph,
            split=FixedTest().draw(graph, 0),
            contenders=self.named,
            balanced=self.balanced,
            score=self.score,
            validation=scores,
            without_edges=[name for name in scores if _without_edges(self.named[name])],
            probabilities=np.mean(list(store.predictions(self.runs[best]).values()), axis=0),
            unlearned=self.unlearned(results),
            outcomes=self.outcomes,
        )

    def wait(
        self, device: str, workers: int | None, fresh: bool, scheduler: str | None
    ) -> tuple[Recommendation, Results]:
        """Compute all that it needs."""
        store = Store()
        results = compute(store, self.tasks, device, workers, fresh, scheduler)
        for _ in ("scores", "predictions"):
            if lacking := self.lacking(results, store):
                results |= compute(store, lacking, device, workers, True, scheduler)
        if found := self.recommendation(results, store):
            return found, results
        causes = (result.error for result in results.values() if result.error)
        raise InputError(f"No method came through: {next(causes, 'its predictions were not kept')}")
