"""What a web process keeps between requests.

Nothing is ever invalidated by a signal, which other processes would miss. Instead, a caller reads a cheap version from
the database, such as a member's change count, and a value is reused only if it was made for that same version.
"""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

T = TypeVar("T")


@dataclass
class Entry(Generic[T]):
    value: T | None = None
    version: object = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Cache(Generic[T]):
    """Holds values for the `size` most recently used keys, for as long as the model is in use."""

    def __init__(self, size: int = 1) -> None:
        self.size = size
        self.entries: WeakKeyDictionary[object, Callable[[Hashable], Entry[T]]] = WeakKeyDictionary()

    def get(self, model: object | None, version: object, refresh: Callable[[T | None], T], key: Hashable = None) -> T:
        """`refresh` makes a new value, and is given the outdated one to build on. With no model, nothing is kept.

        A value must not refer to `model`, or the files of a replaced model would stay mapped.
        """
        if model is None:
            return refresh(None)
        if model not in self.entries:
            self.entries[model] = lru_cache(self.size)(lambda _key: Entry())
        entry = self.entries[model](key)
        with entry.lock:
            if entry.value is None or entry.version != version:
                entry.value, entry.version = refresh(entry.value), version
            return entry.value
