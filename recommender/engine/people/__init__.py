"""Taste matches. `docs/method-people.md` explains the method."""

from recommender.engine.people.config import PeopleConfig
from recommender.engine.people.matches import (
    Matches,
    PeopleModel,
    match_people,
    match_percent,
    match_with,
    train_people,
)

__all__ = ["Matches", "PeopleConfig", "PeopleModel", "match_people", "match_percent", "match_with", "train_people"]
