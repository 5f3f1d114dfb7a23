"""Chooses which examples to show next."""

import numpy as np

from vision.media.pixels import Array
from vision.scenes.randomness import Rng

# An example that is still hard after so many showings is probably unreadable or wrongly labelled.
MOST_SHOWINGS = 16


class Pool:
    """Numbered examples, which are shown again in proportion to how badly they went."""

    def __init__(self, weights: Array, *, least: float) -> None:
        """These are the first weights. That of an easy or a hopeless example falls to `least`."""
        self._weights, self._least = weights.astype(float), least
        self._showings = np.zeros(len(weights), int)

    def draw(self, count: int, rng: Rng) -> Array:
        offered = rng.integers(len(self._weights), size=count * 256)  # Far quicker than weighing them all.
        return rng.choice(offered, count, p=self._weights[offered] / self._weights[offered].sum())

    def record(self, shown: Array, misses: Array) -> None:
        """Note how badly each example went, from 0 to 1."""
        self._showings[shown] += 1
        weights = (self._weights[shown] + self._least + misses) / 2
        self._weights[shown] = np.where(self._showings[shown] < MOST_SHOWINGS, weights, self._least)
