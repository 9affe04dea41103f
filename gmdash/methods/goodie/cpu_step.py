"""GOODIE's training step."""

import numpy as np
from numba import float32

from gmdash.arrays import Floats
from gmdash.kernels import functions, learning, simd
from gmdash.kernels.dense import ADD, empty, product
from gmdash.kernels.fixed import fixed
from gmdash.methods.goodie.feature_input import feature_input
from gmdash.methods.goodie.network import LEAK, GoodieNetwork
from gmdash.methods.goodie.repulsion import repulsion
from gmdash.training import Training
from gmdash.training.cpu.manual_learner import (
    ManualLearner,
    column_sums,
    gradient,
    value,
    with_ones,
)

_MATRIX, _VECTOR = float32[:, ::1], simd.written(float32, 1)


@simd.helper
def _dot(a: Floats, b: Floats) -> float:
    total = float32(0)
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@simd.helper
def _weigh(first: Floats, second: Floats, attention: Floats) -> tuple[float, float, float]:
    """The second branch's weight, and the slopes of the two leaky ReLUs."""
    a, b = _dot(first, attention), _dot(second, attention)
    slope_a, slope_b = float32(1 if a > 0 else LEAK), float32(1 if b > 0 else LEAK)
    return float32(1) / (float32(1) + np.exp(a * slope_a - b * slope_b)), slope_a, slope_b


@simd.kernel((_MATRIX, _MATRIX, _VECTOR, _MATRIX))
def _attend(firsts: Floats, seconds: Floats, attention: Floats, z: Floats) -> None:
    for i in range(len(z)):
        first, second, out = firsts[i], seconds[i], z[i]
        weight, _, _ = _weigh(first, second, attention)
        for j in range(len(out)):
            out[j] = first[j] + weight * (second[j] - first[j])


@simd.kernel((_MATRIX, _MATRIX, _VECTOR, _MATRIX, _VECTOR))
def _attend_backward(
    firsts: Floats, seconds: Floats, attention: Floats, grads: Floats, attention_grad: Floats
) -> None:
    """Each branch is replaced by its gradient before the ReLU."""
    attention_grad[:] = 0
    for i in range(len(grads)):
        first, second, grad = firsts[i], seconds[i], grads[i]
        weight, slope_a, slope_b = _weigh(first, second, attention)
        lead = float32(0)
        for j in range(len(grad)):
            lead += grad[j] * (second[j] - first[j])
        lead *= weight * (float32(1) - weight)
        a, b, rest = -lead * slope_a, lead * slope_b, float32(1) - weight
        for j in range(len(grad)):
            attention_grad[j] += a * first[j] + b * second[j]
        for j in range(len(grad)):
            first[j] = (rest * grad[j] + a * attention[j]) * float32(first[j] > 0)
        for j in range(len(grad)):
            second[j] = (weight * grad[j] + b * attention[j]) * float32(second[j] > 0)


def _normalise(z: Floats) -> tuple[Floats, Floats]:
    lengths = np.maximum(np.sqrt(np.einsum("nh,nh->n", z, z)), 1e-12)[:, None]
    return z / lengths, lengths


def _normalise_backward(unit: Floats, lengths: Floats, grad: Floats) -> Floats:
    grad -= unit * np.einsum("nh,nh->n", unit, grad)[:, None]
    grad /= lengths
    return grad


class GoodieLearner(ManualLearner):
    network: GoodieNetwork

    def __init__(self, network: GoodieNetwork, x: Floats, training: Training) -> None:
        super().__init__(network, training)
        self.contrast, nodes = network.contrast, len(x)
        self.inputs = (
            feature_input(network.problem.topology, x),
            fixed(with_ones(network.label_input)),
        )
        # Each branch's weight and bias lie one after the other, as one matrix.
        width, ends = len(network.attention), [x.shape[1] + 1, network.problem.classes + 1]
        self.branch_weights, self.branch_grads = (
            np.split(vector[: sum(ends) * width].reshape(-1, width), ends[:1])
            for vector in (self.weights, self.gradients)
        )
        self.attention, self.weight, self.bias = network.parameters[-3:]
        self.z, *self.branches = empty(3, nodes, width)

        members, p = network.members.numpy(), network.confidence.numpy()
        self.weighted_members = np.ascontiguousarray(members.T * p)
        self.per_pair = (1 / (np.maximum(members.sum(axis=0) - 1, 1) * nodes))[:, None]
        shares = p * (members @ self.per_pair)[:, 0]
        self.with_itself = (shares * p)[:, None]
        self.against_all = shares * (members @ (p @ members) - p)
        self.validate()

    def validate(self) -> Floats:
        """There is no dropout, so the next training step starts from this too."""
        for x, weight, out in zip(self.inputs, self.branch_weights, self.branches, strict=True):
            x.times(weight, out, relu=True)
        _attend(*self.branches, value(self.attention)[:, 0], self.z)
        self.projected = product(self.z, value(self.weight))
        return self.to_val(self.projected, shift=value(self.bias)[None])

    def backpropagate(self) -> float:
        contrast, grad = self._contrast()
        grad *= self.contrast.weight

        logits = self.to_train(self.projected, shift=value(self.bias)[None])
        loss: float = learning.cross_entropy(logits, self.labels, self.shares)
        column_sums(logits, gradient(self.bias))
        projected = self.from_train(logits)
        product(self.z.T, projected, gradient(self.weight))
        product(projected, value(self.weight).T, grad, ADD)
        attention, attention_grad = value(self.attention)[:, 0], gradient(self.attention)[:, 0]
        _attend_backward(*self.branches, attention, grad, attention_grad)
        for x, branch, out in zip(self.inputs, self.branches, self.branch_grads, strict=True):
            x.transposed_times(branch, out)
        return loss + self.contrast.weight * contrast

    def _contrast(self) -> tuple[float, Floats]:
        """The term, and its gradient by z."""
        if not self.contrast.weight:
            return 0, np.zeros_like(self.z)
        by_node = len(self.z) <= self.contrast.node_loss_up_to
        return self._node_loss() if by_node else self._class_loss()

    def _node_loss(self) -> tuple[float, Floats]:
        (unit, lengths), temperature = _normalise(self.z), self.contrast.temperature
        # Over the pairs of one pseudo-label, Σ p_i p_j s_ij is the squared length of Σ p_i z_i,
        # less each node with itself.
        sums = product(self.weighted_members, unit)
        grad = product(self.weighted_members.T, -2 * self.per_pair * sums)
        grad += 2 * self.with_itself * unit
        attraction = -float(np.vdot(grad, unit)) / 2 / temperature
        loss = repulsion(unit, self.against_all, temperature, grad) - attraction
        return loss, _normalise_backward(unit, lengths * temperature, grad)

    def _class_loss(self) -> tuple[float, Floats]:
        unit, lengths = _normalise(product(self.weighted_members, self.z))
        count, temperature = len(unit), self.contrast.temperature
        if count < 2:
            return 0, np.zeros_like(self.z)
        shares, log_sums = unit @ unit.T / np.float32(temperature), empty(count)
        total = shares.sum()
        np.fill_diagonal(shares, -1e30)
        functions.softmax_rows(shares, log_sums)
        grad = (shares + shares.T - np.float32(2 / count)) @ unit
        centres = _normalise_backward(unit, lengths * temperature, grad)
        return float(log_sums.sum() - total / count), product(self.weighted_members.T, centres)
