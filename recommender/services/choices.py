"""What a member asks of a list of films, and what they get."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet
from numpy.typing import NDArray

from moviesite.catalog.models import Film, Holding
from moviesite.db.bulk import Joined, split_integers
from recommender.engine.ranking import Reason
from recommender.services.marks import Ids
from recommender.services.users import UserContext


@dataclass(frozen=True)
class Filters:
    genre_id: int | None = None
    decade: int | None = None
    wished_only: bool = False
    obscurity: float = 0.0  # from -1, popular, to 1, obscure
    series: bool = False  # TV series in place of films
    in_library: bool = False

    def allowed(self, user: UserContext, film_ids: Ids) -> NDArray[np.bool_]:
        """Which of these films may be suggested: none that is hidden or watched, and wishes only when asked for."""
        allowed = np.isin(film_ids, user.wished_films) if self.wished_only else ~np.isin(film_ids, user.marks.films)
        allowed &= ~np.isin(film_ids, list(user.hidden_films))
        if self.series or self.wished_only:
            allowed &= np.isin(film_ids, user.kinds.series) == self.series
        else:
            allowed &= user.kinds.films_among(film_ids)
        if self.in_library:
            allowed &= np.isin(film_ids, ids_in(Holding.objects.all(), "film"))
        of_genre = Film.genres.through.objects.filter(genre=self.genre_id)
        if self.decade is not None:
            films = Film.objects.filter(year__range=(self.decade, self.decade + 9))
            if self.genre_id is not None:
                films = films.filter(Exists(of_genre.filter(film=OuterRef("pk"))))
            allowed &= np.isin(film_ids, ids_in(films, "pk"))
        elif self.genre_id is not None:
            allowed &= np.isin(film_ids, ids_in(of_genre, "film"))
        return allowed


def ids_in(rows: QuerySet[Any], field: str) -> Ids:
    return split_integers([rows.aggregate(ids=Joined(field))["ids"] or ""])


NO_FILTERS = Filters()


@dataclass(frozen=True)
class FilmPick:
    film: Film
    predicted: float | None  # stars
    reason: str = ""
    standing: Reason | None = None  # how others regard it, for a film that the model did not choose


@dataclass(frozen=True)
class Match:
    other_id: int
    similarity: float
    shared: int
