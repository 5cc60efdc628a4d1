"""The line of facts under a film's title in a list."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Value

from moviesite.catalog.models import Film
from moviesite.catalog.names import in_readers_language

# Each relation, the name of its far side, and how many of it a line has room for.
SHOWN = [("countries", "country", 1), ("genres", "genre", 3), ("directors", "person", 2)]


def fact_lines(films: Sequence[Film]) -> dict[int, str]:
    """`1994 / Hong Kong / Drama Romance / Wong Kar-wai` by film id, in one query."""
    film_ids = [film.pk for film in films]
    first, *rest = (
        getattr(Film, relation)
        .through.objects.filter(film__in=film_ids)
        .values_list("pk", "film", Value(relation), f"{label}__name_en", f"{label}__name_zh")
        for relation, label, _room in SHOWN
    )
    names = defaultdict(list)
    for _pk, film_id, relation, english, chinese in sorted(first.union(*rest, all=True)):
        names[film_id, relation].append(in_readers_language(english, chinese))
    comma = in_readers_language(", ", " ")
    parts = {
        film.pk: [str(film.year or ""), *(comma.join(names[film.pk, relation][:room]) for relation, _, room in SHOWN)]
        for film in films
    }
    return {film_id: " / ".join(filter(None, facts)) for film_id, facts in parts.items()}
