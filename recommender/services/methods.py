"""The default method and the classic ones behind one face, so that pages, the API and commands need not choose."""

from collections.abc import Sequence
from dataclasses import dataclass

from recommender.engine.classic import NEIGHBOURS, Method
from recommender.services.askers import Asker
from recommender.services.choices import NO_FILTERS, FilmPick, Filters, Match
from recommender.services.classic import Classic, Working
from recommender.services.prediction import choose_films, films_for, stars_for_each
from recommender.services.similarity import people_for_each
from recommender.services.trained import Trained

AUTO = "auto"


@dataclass(frozen=True)
class DefaultMethod:
    workers: int

    def films(self, askers: Sequence[Asker], *, limit: int, filters: Filters = NO_FILTERS) -> list[list[FilmPick]]:
        """Pass those that are shown through `with_reasons`."""
        return choose_films(askers, limit=limit, filters=filters, workers=self.workers)

    def explained_films(self, asker: Asker, *, limit: int, filters: Filters) -> tuple[list[FilmPick], list[Working]]:
        """The model gives reasons, but has no sums to show."""
        return films_for(asker, limit=limit, filters=filters), []

    def people(self, askers: Sequence[Asker], *, limit: int) -> list[list[Match]]:
        return people_for_each(askers, limit=limit)

    def stars(self, askers: Sequence[Asker], film_ids: Sequence[Sequence[int]]) -> list[list[float | None]]:
        return stars_for_each(askers, film_ids, workers=self.workers)


@dataclass(frozen=True)
class ClassicMethod:
    classic: Classic
    method: Method
    neighbours: int

    def films(self, askers: Sequence[Asker], *, limit: int, filters: Filters = NO_FILTERS) -> list[list[FilmPick]]:
        return [
            self.classic.films(asker, self.method, limit=limit, filters=filters, neighbours=self.neighbours)
            for asker in askers
        ]

    def explained_films(self, asker: Asker, *, limit: int, filters: Filters) -> tuple[list[FilmPick], list[Working]]:
        return self.classic.films_with_workings(
            asker, self.method, limit=limit, filters=filters, neighbours=self.neighbours
        )

    def people(self, askers: Sequence[Asker], *, limit: int) -> list[list[Match]]:
        return [self.classic.people(asker, self.method, limit=limit) for asker in askers]

    def stars(self, askers: Sequence[Asker], film_ids: Sequence[Sequence[int]]) -> list[list[float | None]]:
        return [
            self.classic.stars(asker, self.method, wanted, self.neighbours)
            for asker, wanted in zip(askers, film_ids, strict=True)
        ]


AnyMethod = DefaultMethod | ClassicMethod


def method_named(name: str, trained: Trained | None, *, neighbours: int = NEIGHBOURS, workers: int = 1) -> AnyMethod:
    """A classic method reads the site's marks now, so keep it for the rest of the request or command."""
    if name == AUTO:
        return DefaultMethod(workers)
    return ClassicMethod(Classic.read(trained, workers=workers), Method(name), neighbours)
