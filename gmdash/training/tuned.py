"""The tuned path: a backbone's stages with hand-written gradients.

It computes what the PyG layers compute, and is tested against them. The time is saved by:

- aggregating the input once, not every epoch, and aggregating later stages after their projection;
- holding activations as features × nodes, where the thin products of a small model run fastest;
- computing the first stage once per epoch, for validation and the next training step alike;
- cutting dropout masks from one pool of random draws;
- keeping all weights in one vector, so Adam is a handful of operations.
"""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from gmdash.arrays import Floats
from gmdash.seeding import stream
from gmdash.training.backbones import Stage
from gmdash.training.problem import Problem
from gmdash.training.settings import Training
from gmdash.training.tensors import sparse_tensor

_relu_backward = torch.ops.aten.threshold_backward.grad_input


class DropoutPool:
    """Independent keep-or-drop draws. Each mask is a window at a new random offset."""

    OFFSETS = 1 << 16

    def __init__(
        self, shape: tuple[int, int], dropout: float, rng: np.random.Generator, device: str
    ) -> None:
        self.shape, self.rng, self.scale = shape, rng, 1 / (1 - dropout)
        kept = rng.random(math.prod(shape) + self.OFFSETS, np.float32) >= dropout
        self.pool = torch.from_numpy(kept).to(device).float().mul_(self.scale)

    def mask(self) -> Tensor:
        offset = int(self.rng.random() * self.OFFSETS)
        return self.pool.as_strided(self.shape, (self.shape[1], 1), offset)


class Layer:
    """One stage on the device. `weight` stacks W over W_root, each as outputs × inputs."""

    weight: Tensor
    bias: Tensor
    weight_grad: Tensor
    bias_grad: Tensor

    def __init__(self, stage: Stage, device: str) -> None:
        self.stage = stage
        self.shape = (stage.outputs * (1 + stage.root), stage.inputs)
        self.size = math.prod(self.shape) + stage.outputs
        self.dropout: DropoutPool | None = None
        self.spread = self.gather = None
        if stage.spread is not None:
            self.spread = sparse_tensor(stage.spread, device)
            self.gather = sparse_tensor(stage.spread.T, device)

    def attach(self, weights: Tensor, gradients: Tensor, rng: np.random.Generator) -> None:
        """Take these slices of the flat vectors, and initialise the weights as PyG does."""
        self.weight, self.bias = self._unpack(weights)
        self.weight_grad, self.bias_grad = self._unpack(gradients)
        inputs, outputs = self.stage.inputs, self.stage.outputs
        bound = math.sqrt(6 / (inputs + outputs) if self.stage.glorot else 1 / inputs)
        weights.copy_(torch.from_numpy(rng.uniform(-bound, bound, self.size)))
        if self.stage.glorot:
            self.bias.zero_()

    def _unpack(self, flat: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.stage.outputs
        return flat[:-outputs].view(self.shape), flat[-outputs:].view(-1, 1)

    def forward(self, h: Tensor) -> Tensor:
        projected = self.weight @ h
        if self.spread is None:
            return projected.add_(self.bias)
        outputs = self.stage.outputs
        out = (self.spread @ projected[:outputs].T).T.contiguous().add_(self.bias)
        return out.add_(projected[outputs:]) if self.stage.root else out

    def backward(self, h: Tensor, grad: Tensor, scale: float, out: Tensor) -> Tensor:
        """Fill this layer's gradients, and write `scale` times that of its input `h` to `out`."""
        torch.sum(grad, 1, keepdim=True, out=self.bias_grad)
        if self.gather is not None:
            gathered = (self.gather @ grad.T).T
            grad = torch.cat([gathered, grad]) if self.stage.root else gathered.contiguous()
        torch.mm(grad, h.T, out=self.weight_grad)
        return out.addmm_(self.weight.T, grad, beta=0, alpha=scale)


class FirstLayer(Layer):
    """Its input never changes, so it is aggregated once and the stage is a single product.

    The weights are stored as [W; W_root; b] with one column per output.
    """

    def _unpack(self, flat: Tensor) -> tuple[Tensor, Tensor]:
        matrix = flat.view(-1, self.stage.outputs)
        return matrix, matrix[-1]

    def aggregate(self, x: Tensor) -> Tensor:
        """[SᵏX, X, 1] transposed."""
        spread = x
        if self.spread is not None:
            for _ in range(self.stage.hops):
                spread = self.spread @ spread
        blocks = [spread, x] if self.stage.root else [spread]
        return torch.cat([*(block.T for block in blocks), x.new_ones(1, len(x))])


class TunedLearner:
    def __init__(
        self,
        stages: list[Stage],
        problem: Problem,
        x: Floats,
        training: Training,
        device: str,
        read: Callable[[Floats], Floats] = np.asarray,
    ) -> None:
        """`read` turns a feature matrix into the first stage's input."""
        self.read = read
        self.training, self.device, self.steps = training, device, 0
        nodes = len(x)
        self.first = FirstLayer(stages[0], device)
        self.later = [Layer(stage, device) for stage in stages[1:]]
        self.layers = [self.first, *self.later]

        sizes = [layer.size for layer in self.layers]
        vectors = torch.zeros(5, sum(sizes), device=device)
        self.weights, self.gradients, self.kept, self.momentum, self.variance = vectors
        rng = stream(problem.seed, "network")
        for layer, weights, gradients in zip(
            self.layers, self.weights.split(sizes), self.gradients.split(sizes), strict=True
        ):
            layer.attach(weights, gradients, rng)
        for layer in self.layers[:-1]:
            if training.dropout and layer.stage.dropout:
                shape = (layer.stage.outputs, nodes)
                layer.dropout = DropoutPool(shape, training.dropout, rng, device)

        # One-hot training labels, weighted so that a sum over them is a mean.
        targets = np.zeros((problem.classes, nodes), np.float32)
        targets[problem.train_labels, problem.train] = 1 / len(problem.train)
        self.targets = torch.from_numpy(targets).to(device)
        self.node_weights = self.targets.sum(0, keepdim=True)
        self.val = torch.tensor(problem.val, device=device)

        self.input = self._aggregate(x)
        self.hidden = self._first_stage(self.input)
        self.scratch = [torch.empty(s.inputs, nodes, device=device) for s in stages[1:]]

    def _aggregate(self, x: Floats) -> Tensor:
        return self.first.aggregate(
            torch.tensor(self.read(x), dtype=torch.float32, device=self.device)
        )

    def _first_stage(self, aggregated: Tensor, out: Tensor | None = None) -> Tensor:
        h = torch.mm(self.first.weight.T, aggregated, out=out)
        return h.relu_() if self.later else h

    def _log_probabilities(self, h: Tensor) -> Tensor:
        """From the first stage's output, without dropout."""
        for layer in self.later[:-1]:
            h = layer.forward(h).relu_()
        return (self.later[-1].forward(h) if self.later else h).log_softmax(0)

    def backpropagate(self) -> Tensor:
        """Fill `gradients` and return the training loss. This uses up `hidden`."""
        h, inputs = self.hidden, []
        for before, layer in zip(self.layers, self.later, strict=False):
            if before is not self.first:
                h.relu_()
            if before.dropout:
                h.mul_(before.dropout.mask())
            inputs.append(h)
            h = layer.forward(h)
        log_probabilities = h.log_softmax(0)
        loss = -torch.dot(log_probabilities.view(-1), self.targets.view(-1))

        grad = log_probabilities.exp_().mul_(self.node_weights).sub_(self.targets)
        for index in reversed(range(len(self.later))):
            dropout, h = self.layers[index].dropout, inputs[index]
            scale = dropout.scale if dropout else 1.0
            grad = self.later[index].backward(h, grad, scale, self.scratch[index])
            # A unit that was dropped or inactive holds 0, so one test serves both.
            _relu_backward(grad, h, 0, grad_input=grad)
        torch.mm(self.input, grad.T, out=self.first.weight_grad)
        return loss

    def _adam(self) -> None:
        """torch.optim.Adam with its default betas and epsilon."""
        self.steps += 1
        grad = self.gradients
        if self.training.weight_decay:
            grad.add_(self.weights, alpha=self.training.weight_decay)
        self.momentum.lerp_(grad, 0.1)
        self.variance.lerp_(grad.mul_(grad), 0.001)
        correction = math.sqrt(1 - 0.999**self.steps)
        size = self.training.lr * correction / (1 - 0.9**self.steps)
        denominator = torch.sqrt(self.variance, out=grad).add_(1e-8 * correction)
        self.weights.addcdiv_(self.momentum, denominator, value=-size)

    @torch.inference_mode()
    def step(self) -> tuple[float, Floats]:
        loss = self.backpropagate()
        self._adam()
        return loss.item(), self._validate(self.input)

    def _validate(self, aggregated: Tensor) -> Floats:
        self._first_stage(aggregated, out=self.hidden)
        return self._log_probabilities(self.hidden).index_select(1, self.val).cpu().numpy()

    def keep(self) -> None:
        self.kept.copy_(self.weights)

    def restore(self) -> None:
        self.weights.copy_(self.kept)

    def predict(self, features: Floats) -> Floats:
        h = self._first_stage(self._aggregate(features))
        return self._log_probabilities(h).exp_().T.cpu().numpy()
