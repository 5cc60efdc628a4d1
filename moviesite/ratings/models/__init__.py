from moviesite.ratings.models.derived import (
    RATINGS_FOR_A_SCORE,
    FilmScore,
    GenreScore,
    Ledger,
    ReferenceScore,
    Renown,
    SiteTotal,
    best_known_first,
)
from moviesite.ratings.models.lists import FilmList, ListEntry
from moviesite.ratings.models.marks import MAX_REVIEW_LENGTH, MAX_TAG_LENGTH, SCORES, EarlierViewing, Mark, Tag, Vote
from moviesite.ratings.models.reports import Report

__all__ = [
    "MAX_REVIEW_LENGTH",
    "MAX_TAG_LENGTH",
    "RATINGS_FOR_A_SCORE",
    "SCORES",
    "EarlierViewing",
    "FilmList",
    "FilmScore",
    "GenreScore",
    "Ledger",
    "ListEntry",
    "Mark",
    "ReferenceScore",
    "Renown",
    "Report",
    "SiteTotal",
    "Tag",
    "Vote",
    "best_known_first",
]
