"""A film's facts: the line under its title in a list, and its credits and names in full."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from moviesite.catalog.models import Alias, Film
from moviesite.catalog.names import in_readers_language
from moviesite.db.prepared import Prepared, related
from moviesite.db.sql import run

# Each relation, its related model, and how many names of it fit on a line.
SHOWN = [("countries", "country", 1), ("genres", "genre", 3), ("directors", "person", 2)]


def fact_lines(films: Sequence[Film]) -> dict[int, str]:
    """`1994 / Hong Kong / Drama Romance / Wong Kar-wai` by film id, in one query."""
    names = defaultdict(list)
    for _pk, film_id, relation, english, chinese in sorted(read_facts([film.pk for film in films])):
        names[film_id, relation].append(in_readers_language(english, chinese))
    comma = in_readers_language(", ", " ")
    parts = {
        film.pk: [str(film.year or ""), *(comma.join(names[film.pk, relation][:room]) for relation, _, room in SHOWN)]
        for film in films
    }
    return {film_id: " / ".join(filter(None, facts)) for film_id, facts in parts.items()}


def read_facts(film_ids: list[int]) -> list[tuple[int, int, str, str, str]]:
    """In SQL: a page may ask several times, and the ORM takes longer to write it than the database to run it."""
    if not film_ids:
        return []
    wanted = ", ".join(["%s"] * len(film_ids))
    selects = (
        f"SELECT link.id, link.film_id, '{relation}', name_en, name_zh FROM catalog_film_{relation} link "
        f"JOIN catalog_{label} named ON named.id = link.{label}_id WHERE film_id IN ({wanted})"
        for relation, label, _room in SHOWN
    )
    return run(" UNION ALL ".join(selects), *film_ids * len(SHOWN))


def in_given_order(film: Film, relation: str) -> list[Any]:
    return credited(relation).objects(film.pk)


@cache
def credited(relation: str) -> Prepared[Any]:
    field = getattr(Film, relation).field
    links = field.remote_field.through.objects.filter(**{field.m2m_reverse_field_name(): OuterRef("pk")})

    def in_order(film_id: Any) -> QuerySet[Any]:
        named: QuerySet[Any] = field.related_model.objects.filter(**{field.related_query_name(): film_id})
        return named.order_by(Subquery(links.filter(film=film_id).values("pk")))

    return Prepared(in_order)


@cache
def linked_ids(relation: str) -> Prepared[Any]:
    """The people, themes and so on of some films, once for each film, in the order given."""
    field = getattr(Film, relation).field
    links = field.remote_field.through.objects.order_by("pk").values_list(field.m2m_reverse_field_name())
    return Prepared(lambda film_ids: links.filter(film__in=film_ids))


def other_names(film: Film) -> list[str]:
    names = dict.fromkeys([film.title_zh, film.title_en, *(alias.name for alias in related(Alias, film=film))])
    return [name for name in names if name not in ("", film.title, film.second_title)]
