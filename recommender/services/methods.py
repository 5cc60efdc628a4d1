"""The default method and the classic ones behind one interface, so that pages, the API and commands need not choose."""

from collections.abc import Sequence
from dataclasses import dataclass

from recommender.engine.classic import NEIGHBOURS, Method
from recommender.services.choices import NO_FILTERS, FilmPick, Filters, Match
from recommender.services.classic import REQUEST_WORK_LIMIT, ClassicMethod, Working, live_ratings
from recommender.services.prediction import choose_films, films_for, stars_for_each
from recommender.services.similarity import people_for_each
from recommender.services.trained import Trained
from recommender.services.users import UserContext

AUTO = "auto"


@dataclass(frozen=True)
class DefaultMethod:
    workers: int

    def films(self, users: Sequence[UserContext], *, limit: int, filters: Filters = NO_FILTERS) -> list[list[FilmPick]]:
        """Pass those that are shown through `with_reasons`."""
        return choose_films(users, limit=limit, filters=filters, workers=self.workers)

    def explained_films(
        self, user: UserContext, *, limit: int, filters: Filters
    ) -> tuple[list[FilmPick], list[Working]]:
        """The model gives reasons, but has no sums to show."""
        return films_for(user, limit=limit, filters=filters), []

    def people(self, users: Sequence[UserContext], *, limit: int) -> list[list[Match]]:
        return people_for_each(users, limit=limit)

    def stars(self, users: Sequence[UserContext], film_ids: Sequence[Sequence[int]]) -> list[list[float | None]]:
        return stars_for_each(users, film_ids, workers=self.workers)


AnyMethod = DefaultMethod | ClassicMethod


def method_named(
    name: str,
    trained: Trained | None,
    *,
    neighbours: int = NEIGHBOURS,
    workers: int = 1,
    work_limit: float = REQUEST_WORK_LIMIT,
) -> AnyMethod:
    """A classic method reads the site's marks now, so keep it for the rest of the request or command."""
    if name == AUTO:
        return DefaultMethod(workers)
    return ClassicMethod(live_ratings(trained), Method(name), neighbours, work_limit)
