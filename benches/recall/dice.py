"""Seeded choices that are the same on every Python version."""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Redraw(Exception):
    """What was drawn would not deserve its label, such as a disguise that loses a letter."""


class Dice:
    """Python promises a stable sequence only for `random()`, so everything is built on that."""

    def __init__(self, seed: str) -> None:
        self._source = random.Random(seed)

    def between(self, low: int, high: int) -> int:
        """Both ends are included."""
        return low + int(self._source.random() * (high - low + 1))

    def chance(self, probability: float) -> bool:
        return self._source.random() < probability

    def pick(self, items: Sequence[T]) -> T:
        return items[self.between(0, len(items) - 1)]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self._source.random())

    def string(self, alphabet: str, length: int) -> str:
        return "".join(self.pick(alphabet) for _ in range(length))

    def data(self, length: int) -> bytes:
        return bytes(self.between(0, 255) for _ in range(length))
