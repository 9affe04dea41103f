"""Functions of every entry, written so that the compiler turns their loops into vector code."""

import math

import numpy as np
from numba import float32, int32

from gmdash.arrays import Floats
from gmdash.kernels import simd
from gmdash.kernels.simd import float_from_bits

f = np.float32


@simd.helper
def exp(x: np.float32) -> np.float32:
    """For x ≤ 0, to single precision. Below e⁻⁶⁰ it is 0, so no product turns subnormal."""
    whole = np.floor(x * f(1 / math.log(2)) + f(0.5))
    r = f(np.float64(x) - np.float64(whole) * math.log(2))
    series = f(1 / 120) + r * (f(1 / 720) + r * f(1 / 5040))
    series = f(1) + r * (f(1) + r * (f(1 / 2) + r * (f(1 / 6) + r * (f(1 / 24) + r * series))))
    power = float_from_bits(int32((int32(whole if whole > f(-100) else f(-100)) + 127) << 23))
    return f(0) if x < f(-60) else series * power


@simd.kernel((float32[:, ::1], simd.written(float32, 1)))
def softmax_rows(x: Floats, log_sums: Floats) -> None:
    """In place. `log_sums` gets each row's log Σ exp."""
    for i in range(len(x)):
        row = x[i]
        # Floats that are not negative sort as their bits do, and integer maxima vectorise.
        bits, highest, lowest = row.view(np.int32), int32(-(2**31)), int32(2**31 - 1)
        for j in range(len(row)):
            highest, lowest = max(highest, bits[j]), min(lowest, bits[j])
        top = float_from_bits(int32(highest if highest >= 0 else lowest))
        total = f(0)
        for j in range(len(row)):
            row[j] = exp(row[j] - top)
            total += row[j]
        row *= f(1) / total
        log_sums[i] = top + math.log(total)


@simd.kernel((simd.given(float32, 1),) * 2 + (simd.written(float32, 1),) * 3)
def expected_relu(
    mean: Floats, variance: Floats, value: Floats, by_mean: Floats, by_variance: Floats
) -> None:
    """E[ReLU(N(mean, variance))] and its two derivatives. The variance is floored at 10⁻¹²."""
    for i in range(len(mean)):
        floored = variance[i] < f(1e-12)
        deviation = np.sqrt(f(1e-12) if floored else variance[i])
        z = abs(mean[i]) / deviation
        density = exp(f(-0.5) * (f(200) if z > f(14) else z * z)) * f(1 / math.sqrt(2 * math.pi))
        # Abramowitz and Stegun 26.2.17, with an error below 10⁻⁷.
        t = f(1) / (f(1) + f(0.2316419) * z)
        series = f(1.781477937) + t * (f(-1.821255978) + t * f(1.330274429))
        tail = density * t * (f(0.319381530) + t * (f(-0.356563782) + t * series))
        below = tail if mean[i] < 0 else f(1) - tail
        value[i] = deviation * density + mean[i] * below
        by_mean[i] = below
        by_variance[i] = f(0) if floored else density / (deviation + deviation)
