"""Films by id, as far as they exist for one viewer."""

from collections.abc import Iterable

from moviesite.catalog.models import Film, Viewer
from moviesite.db.bulk import batches
from moviesite.db.prepared import Prepared, by_id

first_open_film = Prepared(lambda member_id: Film.objects.open_to(member_id).values_list("pk")[:1])


def has_films(viewer: Viewer) -> bool:
    return bool(first_open_film.rows(viewer.pk or 0))


def visible_films(viewer: Viewer, film_ids: Iterable[int]) -> dict[int, Film]:
    """As `Film.objects.visible_to(viewer).in_bulk(film_ids)`, with only a prepared query when all are listed."""
    films = by_id(Film, film_ids)
    for unlisted in batches([pk for pk, film in films.items() if not film.listed]):
        own = Film.objects.visible_to(viewer).filter(pk__in=unlisted).values_list("pk", flat=True)
        for pk in set(unlisted).difference(own):
            del films[pk]
    return films
