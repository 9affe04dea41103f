"""The dense matrix product.

BLAS spends longer on preparing the thin products of a small network than on computing them, and
torch's leaves half of the vector width of an AMD processor unused.
"""

import math
from typing import Any

import numpy as np
from numba import float32, float64, intp

from gmdash.arrays import Floats
from gmdash.kernels import simd
from gmdash.kernels.simd import NARROW, WIDE, entry, gate, load, multiply_add, repeat, store

# What to do with the product: write it, add it, write its positive part, or write it where the
# output holds a positive value and 0 elsewhere.
WRITE, ADD, RELU, GATE = range(4)
DEPTH, HEIGHT, BREADTH = 256, 96, 1024  # a block of the sum, of the rows and of the columns


def empty(*shape: int, dtype: Any = np.float32) -> Floats:
    """An array that starts on a cache line."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


def rows_are_contiguous(matrix: Floats) -> bool:
    return matrix.strides[1] == matrix.itemsize or matrix.shape[1] == 1 or not matrix.size


def product(a: Floats, b: Floats, out: Floats | None = None, mode: int = WRITE) -> Floats:
    """a @ b. The factors may have any strides."""
    if out is None:
        out = empty(len(a), b.shape[1], dtype=a.dtype)
    assert (*a.shape, b.shape[1]) == (len(out), len(b), out.shape[1])
    assert rows_are_contiguous(out)
    _product(a, b, out, mode)
    return out


@simd.helper
def _finish(span: Any, out: Floats, row: int, column: int, total: Any, mode: int) -> None:
    if mode == RELU:
        total = gate(total, total)
    elif mode == GATE:
        total = gate(total, load(span, out, row, column))
    store(span, out, row, column, total)


@simd.helper
def _panel(
    span: Any, whole: Any, a: Floats, b: Floats, out: Floats, column: int, add: bool, mode: int
) -> None:
    """One span of the output, six rows at a time. `b` holds that span, padded to `whole`."""
    last = len(a) - 1
    for i0 in range(0, len(a), 6):
        i1, i2, i3 = min(i0 + 1, last), min(i0 + 2, last), min(i0 + 3, last)
        i4, i5 = min(i0 + 4, last), min(i0 + 5, last)
        s0 = s1 = s2 = s3 = s4 = s5 = repeat(span, out.dtype.type(0))
        if add:
            s0, s1 = load(span, out, i0, column), load(span, out, i1, column)
            s2, s3 = load(span, out, i2, column), load(span, out, i3, column)
            s4, s5 = load(span, out, i4, column), load(span, out, i5, column)
        for k in range(a.shape[1]):
            row = load(whole, b, k, 0)
            s0 = multiply_add(repeat(span, entry(a, i0, k)), row, s0)
            s1 = multiply_add(repeat(span, entry(a, i1, k)), row, s1)
            s2 = multiply_add(repeat(span, entry(a, i2, k)), row, s2)
            s3 = multiply_add(repeat(span, entry(a, i3, k)), row, s3)
            s4 = multiply_add(repeat(span, entry(a, i4, k)), row, s4)
            s5 = multiply_add(repeat(span, entry(a, i5, k)), row, s5)
        _finish(span, out, i0, column, s0, mode)
        if i1 > i0:
            _finish(span, out, i1, column, s1, mode)
        if i2 > i1:
            _finish(span, out, i2, column, s2, mode)
        if i3 > i2:
            _finish(span, out, i3, column, s3, mode)
        if i4 > i3:
            _finish(span, out, i4, column, s4, mode)
        if i5 > i4:
            _finish(span, out, i5, column, s5, mode)


@simd.helper
def _copy(source: Floats, column: int, count: int, panel: Floats) -> None:
    """Some columns of `source` into a panel, padded with 0."""
    lanes = panel.shape[1]
    if source.strides[1] == source.itemsize:
        for k in range(len(source)):
            store(simd.wide(WIDE), panel, k, 0, load(simd.wide(count), source, k, column))
    else:
        for k in range(len(source)):
            store(simd.wide(lanes), panel, k, 0, repeat(simd.wide(lanes), source.dtype.type(0)))
            for j in range(count):
                panel[k, j] = entry(source, k, column + j)


@simd.kernel(*((simd.given(t), simd.given(t), simd.written(t), intp) for t in (float32, float64)))
def _product(a: Floats, b: Floats, out: Floats, mode: int) -> None:
    (rows, inner), columns = a.shape, b.shape[1]
    lanes, few = WIDE // out.itemsize, NARROW // out.itemsize
    # Gating reads the output, so no partial sum may be left there.
    depth = max(1, inner if mode == GATE else min(inner, DEPTH))
    count = -(-min(columns, BREADTH) // lanes)
    raw = np.empty(count * depth * lanes + 64, out.dtype)
    skip = (64 - intp(raw.ctypes.data % 64)) // out.itemsize
    panels = raw[skip : skip + count * depth * lanes].reshape((count, depth, lanes))
    # Walking down the columns of a wide matrix would miss the cache at every step.
    gathered = a.strides[1] > 512
    block = np.empty((depth * gathered, HEIGHT), out.dtype)

    for left in range(0, columns, BREADTH):
        right = min(left + BREADTH, columns)
        for start in range(0, max(inner, 1), depth):
            end = min(start + depth, inner)
            add = mode == ADD or start > 0
            finish = mode if end == inner else WRITE
            for column in range(left, right, lanes):
                panel = panels[(column - left) // lanes]
                _copy(b[start:end], column, min(lanes, right - column), panel)
            for top in range(0, rows, HEIGHT):
                part, target = a[top : top + HEIGHT, start:end], out[top : top + HEIGHT]
                if gathered and a.strides[0] == a.itemsize:
                    columnwise = part.T
                    for k in range(end - start):
                        for i in range(0, len(part), few):
                            some = simd.narrow(len(part) - i)
                            store(some, block, k, i, load(some, columnwise, k, i))
                    part = block[: end - start, : len(part)].T
                for column in range(left, right, lanes):
                    panel, width = panels[(column - left) // lanes], right - column
                    rest = part, panel, target, column, add, finish
                    if width > max(few, lanes // 2):
                        _panel(simd.wide(width), simd.wide(WIDE), *rest)
                    elif width > few:
                        _panel(simd.half(width), simd.half(WIDE), *rest)
                    else:
                        _panel(simd.narrow(width), simd.narrow(WIDE), *rest)


def column_dots(a: Floats, b: Floats) -> Floats:
    """(a * b).sum(0) in one pass."""
    assert a.shape == b.shape
    a, b = (x if rows_are_contiguous(x) else np.ascontiguousarray(x) for x in (a, b))
    out = np.empty((1, a.shape[1]), a.dtype)
    _column_dots(a, b, out)
    return out[0]


@simd.kernel(*((simd.given(t), simd.given(t), simd.written(t)) for t in (float32, float64)))
def _column_dots(a: Floats, b: Floats, out: Floats) -> None:
    for column in range(0, a.shape[1], WIDE // out.itemsize):
        span = simd.wide(a.shape[1] - column)
        total = repeat(span, out.dtype.type(0))
        for row in range(len(a)):
            total = multiply_add(load(span, a, row, column), load(span, b, row, column), total)
        store(span, out, 0, column, total)
