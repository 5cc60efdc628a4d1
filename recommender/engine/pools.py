"""Where training and scoring run. Both work on shards of members, and a single machine has one shard."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from recommender.engine.data import Marks

T = TypeVar("T")
U = TypeVar("U")

# A shard starts at a multiple of this, so a handful of members are never spread over several.
ROWS_PER_BLOCK = 128


@dataclass(frozen=True)
class Held(Generic[T]):
    """A handle, like a future, to a value that stays where the work runs. Only its pool may read `content`."""

    content: Any
    slot: int | None = None  # where work on it should run


@dataclass(frozen=True)
class Shard:
    first_row: int
    marks: Marks

    @property
    def rows(self) -> slice:
        return slice(self.first_row, self.first_row + len(self.marks))


class Pool:
    """This process. `cluster.py` offers the same on other machines.

    Work must be a module-level function, so that it can be pickled. It must leave its arguments as they are, since a
    cluster may run it twice.
    """

    def __init__(self, workers: int = 1) -> None:
        self.workers = workers  # the threads that one piece of work may use

    @property
    def width(self) -> int:
        """How many pieces of work run at once."""
        return 1

    def hold(self, value: T) -> Held[T]:
        """Send a value once, for many pieces of work to use."""
        return Held(value)

    def start(self, work: Callable[..., T], *arguments: Any) -> Held[T]:
        """`work` receives the values of any arguments that are held."""
        return Held(work(*map(unwrap, arguments)))

    def both(self, first: Callable[[], T], second: Callable[[], U]) -> tuple[T, U]:
        """Run two independent jobs. Side by side, each fills the cores that the other's serial parts leave idle.

        That takes twice the threads, so it is only for a pool that may use every core.
        """
        if self.workers < (os.cpu_count() or 1) or self.width > 1:
            return first(), second()
        with ThreadPoolExecutor(1) as thread:
            started, result = thread.submit(first), second()
            return started.result(), result

    def fetch(self, held: Held[T]) -> T:
        value: T = held.content
        return value

    def total(self, parts: Sequence[Held[T]]) -> Held[T]:
        """Add partial sums in pairs, so that no machine receives them all."""
        if len(parts) == 1:
            return parts[0]
        half = len(parts) // 2
        return self.start(add, self.total(parts[:half]), self.total(parts[half:]))

    def deal(self, values: Sequence[T]) -> list[Held[T]]:
        """Spread the values over the workers, so that work on them and on its results runs in parallel."""
        return [self.hold(value) for value in values]

    def split(self, marks: Marks) -> list[Held[Shard]]:
        return self.deal(cut_shards(marks, self.width))


ONE_THREAD = Pool()


def unwrap(argument: Any) -> Any:
    return argument.content if isinstance(argument, Held) else argument


def add(left: Any, right: Any) -> Any:
    """Numbers, arrays, or named tuples of them."""
    return type(left)(*map(add, left, right)) if isinstance(left, tuple) else left + right


def cut_shards(marks: Marks, count: int) -> list[Shard]:
    """At least one shard and at most `count`, with about as many marks in each."""
    edges = np.searchsorted(marks.starts[::ROWS_PER_BLOCK], np.arange(count) * len(marks.films) / count)
    firsts = np.unique(edges * ROWS_PER_BLOCK)
    firsts = firsts[firsts < max(len(marks), 1)].tolist()
    return [
        Shard(first, marks.block(first, stop)) for first, stop in zip(firsts, [*firsts[1:], len(marks)], strict=True)
    ]
