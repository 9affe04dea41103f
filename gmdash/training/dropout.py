"""Dropout masks, cut from one pool of draws. Drawing each anew would cost more than the epoch."""

import numpy as np

from gmdash.arrays import Bools

OFFSETS = 1 << 16
_CHUNK = 1 << 20


class DropoutPool:
    """Independent keep-or-drop draws. Each mask is a window at a new random offset."""

    def __init__(self, cells: int, dropout: float, rng: np.random.Generator) -> None:
        self.rng, self.scale = rng, 1 / (1 - dropout)
        self.kept: Bools = np.empty(cells + OFFSETS, bool)
        for start in range(0, len(self.kept), _CHUNK):
            part = self.kept[start : start + _CHUNK]
            np.greater_equal(rng.random(len(part), np.float32), dropout, out=part)

    def offset(self) -> int:
        return int(self.rng.random() * OFFSETS)
