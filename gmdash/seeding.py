"""Random numbers that depend on a run's seed and on nothing else."""

import zlib

import numpy as np


def stream(seed: int, purpose: str) -> np.random.Generator:
    """A generator independent of every other purpose, so a mask never echoes its split."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])
