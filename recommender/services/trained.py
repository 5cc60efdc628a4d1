"""The model in use, with both panels of every member."""

import logging
import os
import threading
import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet

from moviesite.db.prepared import Prepared
from recommender.engine import storage
from recommender.engine.model import Model
from recommender.engine.people import Matches
from recommender.engine.ranking import Suggestions
from recommender.models import Precompute
from recommender.services.changes import Snapshot
from recommender.services.marks import Ids

logger = logging.getLogger(__name__)
loading = threading.Lock()

# Raise it when the meaning of any stored array changes; older models are then rebuilt.
FORMAT_VERSION = 3
FILE_CHECKS_PER_SECOND = 5
FEW_MARKS = 500


@dataclass(frozen=True)
class Panels:
    """A row for each member, good for as long as their change counter shows the same number of changes."""

    member_ids: Ids
    changes: Ids
    films: Suggestions
    people: Matches


@dataclass(frozen=True, eq=False)
class Trained:
    model: Model
    film_ids: Ids  # of the model's columns
    people_ids: Ids  # of the model's people
    reference_ids: Ids
    snapshot: Snapshot
    panels: Panels
    moment: int

    @property
    def has_few_marks(self) -> bool:
        """Too few to tell which films are well known."""
        return len(self.snapshot.marks.films) < FEW_MARKS and not len(self.reference_ids)


def models_folder() -> Path:
    return Path(settings.DATA_DIR, "models")


def current_model() -> Trained | None:
    """None while there is no model that can be read and fits this code. Pages then show well-liked films."""
    key = current_key()
    if key is None:
        return None
    # `lru_cache` alone would let each thread that meets a new model read and check all its files.
    with loading:
        trained = load_model(key, file_stamps(key, int(time.monotonic() * FILE_CHECKS_PER_SECOND)))
    # A precompute may have replaced it, and removed its files, since the key was read.
    return current_model() if trained is None and current_key() != key else trained


@Prepared
def latest_key() -> QuerySet[Precompute, Any]:
    return Precompute.objects.filter(state=Precompute.State.DONE).order_by("-finished").values_list("key")[:1]


def current_key() -> UUID | None:
    return next(iter(latest_key.values()), None)


def stored_model() -> Trained | None:
    """As `current_model`, but read again: damage need not change a file's size or time."""
    forget_model()
    return current_model()


def forget_model() -> None:
    load_model.cache_clear()


@lru_cache(maxsize=1)
def file_stamps(key: UUID, tick: int) -> frozenset[tuple[int, int]]:
    """The size and time of each of the model's files. `tick` only expires the cached answer.

    A file that is truncated while it is memory-mapped would crash the process, so any change reloads the model.
    """
    try:
        with os.scandir(models_folder() / key.hex) as files:
            return frozenset((file.stat().st_size, file.stat().st_mtime_ns) for file in files)
    except OSError:
        return frozenset()


@lru_cache(maxsize=1)
def load_model(key: UUID, stamps: frozenset[tuple[int, int]]) -> Trained | None:
    try:
        return storage.load(Trained, models_folder() / key.hex, version=FORMAT_VERSION)
    except storage.UnreadableError as error:
        if current_key() == key:
            logger.warning("Well-liked films stand in until the model is rebuilt: %s", error)
        return None
