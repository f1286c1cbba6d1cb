"""Random choices that a seed fixes on every machine and in every version of Python."""

import hashlib
from typing import Sequence, TypeVar

T = TypeVar("T")


class Dice:
    def __init__(self, seed: int) -> None:
        self.seed, self.throws = seed, 0

    def below(self, limit: int) -> int:
        self.throws += 1
        digest = hashlib.sha256(f"{self.seed} {self.throws}".encode()).digest()
        return int.from_bytes(digest[:8], "big") % limit

    def chance(self, percent: int) -> bool:
        return self.below(100) < percent

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def some(self, options: Sequence[T], count: int) -> list[T]:
        left = list(options)
        return [left.pop(self.below(len(left))) for _ in range(min(count, len(left)))]
