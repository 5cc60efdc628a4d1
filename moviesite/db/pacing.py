"""Lets other writers in between a long job's transactions."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

# SQLite has no queue for its write lock. A writer that waits tries again every 0.1 s, so a pause must be longer.
SECONDS_OF_WORK, SECONDS_OF_PAUSE = 0.4, 0.11


def with_pauses(batches: Iterable[T]) -> Iterator[T]:
    began = time.monotonic()
    for batch in batches:
        if time.monotonic() - began > SECONDS_OF_WORK:
            time.sleep(SECONDS_OF_PAUSE)
            began = time.monotonic()
        yield batch
