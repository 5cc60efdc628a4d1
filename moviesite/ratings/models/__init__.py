from moviesite.ratings.models.derived import (
    RATINGS_FOR_A_SCORE,
    ChangeCounter,
    FilmScore,
    GenreScore,
    ReferenceScore,
    Renown,
    SiteTotal,
    best_known_first,
)
from moviesite.ratings.models.favourites import MAX_FAVOURITES, Favourite
from moviesite.ratings.models.lists import FilmList, ListEditor, ListEntry
from moviesite.ratings.models.marks import MAX_TAG_LENGTH, SCORES, BurstRating, Mark, Tag, Viewing
from moviesite.ratings.models.reports import Report
from moviesite.ratings.models.reviews import MAX_REVIEW_LENGTH, Review, Vote
from moviesite.ratings.models.undo import Undo

__all__ = [
    "MAX_FAVOURITES",
    "MAX_REVIEW_LENGTH",
    "MAX_TAG_LENGTH",
    "RATINGS_FOR_A_SCORE",
    "SCORES",
    "BurstRating",
    "ChangeCounter",
    "Favourite",
    "FilmList",
    "FilmScore",
    "GenreScore",
    "ListEditor",
    "ListEntry",
    "Mark",
    "ReferenceScore",
    "Renown",
    "Report",
    "Review",
    "SiteTotal",
    "Tag",
    "Undo",
    "Viewing",
    "Vote",
    "best_known_first",
]
