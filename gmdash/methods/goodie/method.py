r"""GOODIE. Yun et al., "Oldie but Goodie", KDD 2025, arXiv 2508.01209.

One branch reads Feature Propagation's features $X_F$, the other propagated labels $\hat Y$, and
attention weighs them per node:

$$Z = w_F \, \mathrm{ReLU}(\hat A X_F W_F + b) + w_L \, \mathrm{ReLU}(\hat A \hat Y W_L + b)$$
$$\text{logits} = \hat A Z W + b$$
$$\mathcal L = \mathrm{CE} + \lambda \, \mathcal L_\text{contrast}$$

The contrastive loss draws nodes of one pseudo-label together.
"""

from gmdash.arrays import Floats
from gmdash.methods.core.architecture import Architecture, picked_from, published
from gmdash.methods.goodie.network import Contrast, GoodieNetwork
from gmdash.parts import setting
from gmdash.training import Problem, Trainer
from gmdash.training.loop import Learner


class Goodie(Architecture):
    name = "goodie"
    title = "GOODIE"
    version = 2
    picks_in_step = True
    summary = "Weigh propagated features against propagated labels, node by node."
    assumes = "Neighbours share labels. It still works with no features at all."
    takes_labels = True
    departures = (
        "The authors choose α and λ for each dataset, λ from 0.0001 to 1. At their 1 for Cora the "
        "contrastive loss drowns the labels on most graphs here. Each run trains with λ = 0.01 at "
        "a learning rate of 0.03, and without that loss at their 0.005, and keeps the network of "
        "lower log loss on its validation nodes. α is theirs for Cora.",
        "Their cheaper class-level loss is used above 1,000 nodes.",
        "A pseudo-label with one member or none is left out of the loss, where they divide by 0.",
    )

    hidden: int = published("hidden", 64)
    alpha: float = setting(
        0.99, "α", "How far the labels spread.", gt=0, lt=1, search=(0.5, 0.8, 0.9, 0.999)
    )
    contrast: float | None = setting(
        None,
        "λ",
        "The weight of the contrastive loss.",
        ge=0,
        picks=(0.01, 0.0),
        search=(0, 0.01, 0.1, 1),
    )
    lr: float | None = picked_from("lr", 0.03, 0.005)  # type: ignore[assignment]
    temperature: float = setting(0.01, "τ", "The temperature of the contrastive loss.", ge=1e-4)
    node_loss_up_to: int = setting(
        1000,
        "Node-level loss up to",
        "Larger graphs contrast class centres instead.",
        ge=0,
        le=10**6,
    )

    def network(self, problem: Problem, device: str) -> GoodieNetwork:
        assert self.contrast is not None
        contrast = Contrast(self.contrast, self.temperature, self.node_loss_up_to)
        return GoodieNetwork(problem, self.hidden, self.alpha, contrast, device)

    def learner(self, problem: Problem, x: Floats, trainer: Trainer) -> Learner:
        network = self.network(problem, trainer.device)
        if trainer.device != "cpu":
            return self.autograd(network, x)
        from gmdash.methods.goodie.cpu_step import GoodieLearner

        return GoodieLearner(network, x, self.schedule)
