"""The model in use, with both panels of every member."""

import logging
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from uuid import UUID

from django.conf import settings

from recommender.engine import storage
from recommender.engine.model import Model
from recommender.engine.people import Matches
from recommender.engine.ranking import Suggestions
from recommender.models import Precompute
from recommender.services.marks import Ids, Snapshot

logger = logging.getLogger(__name__)

# Raise it when the meaning of any stored array changes; older models are then rebuilt.
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Panels:
    """A row for each member, good for as long as their ledger shows the same number of changes."""

    member_ids: Ids
    changes: Ids
    films: Suggestions
    people: Matches


@dataclass(frozen=True)
class Trained:
    model: Model
    film_ids: Ids  # of the model's columns
    people_ids: Ids  # of the model's people
    reference_ids: Ids
    snapshot: Snapshot
    panels: Panels
    moment: int


def models_folder() -> Path:
    return Path(settings.DATA_DIR, "models")


def current_model() -> Trained | None:
    """None while there is no model that can be read."""
    done = Precompute.objects.filter(state=Precompute.State.DONE)
    key = done.order_by("-finished").values_list("key", flat=True).first()
    return None if key is None else load_model(key)


def stored_model() -> Trained | None:
    """As `current_model`, but read again: this process may hold a model whose files have since been damaged."""
    load_model.cache_clear()
    return current_model()


@lru_cache(maxsize=1)
def load_model(key: UUID) -> Trained | None:
    try:
        return storage.load(Trained, models_folder() / key.hex, version=FORMAT_VERSION)
    except storage.UnreadableError as error:
        logger.warning("Well-liked films stand in until the model is rebuilt: %s", error)
        return None
