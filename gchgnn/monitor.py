"""How long each stage of a job takes, and how far it has come."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


class Monitor:
    """Adds up the seconds of each stage. A subclass shows progress by overriding `show`."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self._stage = ""

    def show(self, stage: str, done: int, total: int | None) -> None:
        pass

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self._stage = name
        self.show(name, 0, None)
        start = time.perf_counter()
        yield
        self.seconds[name] += time.perf_counter() - start

    def steps(self, steps: Iterable[int], total: int) -> Iterator[int]:
        """The numbers of the steps that remain, counted as the progress of the current stage."""
        for step in steps:
            self.show(self._stage, step, total)
            yield step

    def each(self, items: Sequence[Item]) -> Iterator[Item]:
        """The items, counted as the progress of the current stage."""
        return (items[index] for index in self.steps(range(len(items)), len(items)))
