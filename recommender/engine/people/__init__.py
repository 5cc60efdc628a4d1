"""Taste matches. `docs/method-people.md` explains the method."""

from recommender.engine.people.matches import (
    Matches,
    PeopleModel,
    match_people,
    match_percent,
    match_with,
    train_people,
)

__all__ = ["Matches", "PeopleModel", "match_people", "match_percent", "match_with", "train_people"]
