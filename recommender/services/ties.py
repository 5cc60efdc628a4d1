"""What a person would recognise in a suggested film: facts that it shares with others, and members who loved it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from enum import IntEnum
from typing import Any, NamedTuple

from django.db.models import Count, Max, Min, Q, QuerySet, Value

from moviesite.accounts.models import Follow, Member
from moviesite.catalog.models import Film, Theme
from moviesite.catalog.names import in_readers_language
from moviesite.db.bulk import batches
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import Mark
from recommender.services.users import UserContext

FIVE_STARS = 10
FILMS_PER_QUERY = 1000


class Fact(IntEnum):
    SERIES = 0
    DIRECTOR = 1
    THEME = 2
    GENRE = 3
    COUNTRY = 4
    ACTOR = 5


RELATIONS = dict(zip(Fact, ("series", "directors", "themes", "genres", "countries", "cast"), strict=True))


class Label(NamedTuple):
    fact: int
    pk: int
    name_en: str
    name_zh: str

    @property
    def name(self) -> str:
        return in_readers_language(self.name_en, self.name_zh)


class Fans(NamedTuple):
    named_id: int
    total: int


Labels = defaultdict[int, set[Label]]  # by film id


def fact_rows(film_ids: Any, facts: Iterable[Fact], *fields: str) -> QuerySet[Film, Any]:
    """A film's id, a fact, the id of its label, and these fields of the label."""

    def rows(fact: Fact) -> QuerySet[Film, Any]:
        relation = RELATIONS[fact]
        films = Film.objects.filter(pk__in=film_ids, **{f"{relation}__isnull": False})
        return films.values_list("pk", Value(fact.value), relation, *(f"{relation}__{field}" for field in fields))

    first, *others = map(rows, facts)
    return first.union(*others, all=True)


named_labels = Prepared(lambda film_ids: fact_rows(film_ids, Fact, "name_en", "name_zh"))
label_ids = Prepared(lambda film_ids: fact_rows(film_ids, (fact for fact in Fact if fact != Fact.COUNTRY)))


def read_labels(described_ids: set[int], other_ids: set[int]) -> Labels:
    """Every label of the described films. The other films get only those that they share with one, and no country."""
    labels: Labels = defaultdict(set)
    for batch in batches(described_ids, FILMS_PER_QUERY):
        for film_id, *label in named_labels.rows(batch):
            labels[film_id].add(Label(*label))
    known = {(label.fact, label.pk): label for own in labels.values() for label in own}
    if all(fact in (Fact.GENRE, Fact.COUNTRY) for fact, _pk in known):  # These alone tie no two films.
        return labels
    for batch in batches(other_ids, FILMS_PER_QUERY):
        for film_id, fact, pk in label_ids.rows(batch):
            if shared := known.get((fact, pk)):
                labels[film_id].add(shared)
    return labels


@Prepared
def theme_sizes(theme_ids: Any) -> QuerySet[Theme, Any]:
    return Theme.objects.filter(pk__in=theme_ids).annotate(size=Count("films")).values_list("pk", "size")


def read_theme_sizes(labels: Labels, film_ids: set[int]) -> dict[int, int]:
    """By id, how many films each theme of these films has."""
    theme_ids = {label.pk for film_id in film_ids for label in labels[film_id] if label.fact == Fact.THEME}
    return dict(theme_sizes.rows(theme_ids)) if theme_ids else {}


@Prepared
def five_star_counts(film_ids: Any, reader_id: Any, left_out: Any) -> QuerySet[Mark, Any]:
    marks = Mark.objects.public().filter(film__in=film_ids, score=FIVE_STARS).exclude(member__in=left_out)
    marks = marks.exclude(member__in=Member.objects.unmatchable().values("pk"))
    followed = Q(member__in=Follow.objects.filter(member=reader_id).values("other"))
    counts = marks.values("film").annotate(friend=Max("member", filter=followed), first=Min("member"), total=Count("*"))
    return counts.values_list("film", "friend", "first", "total")


def read_fans(user: UserContext, film_ids: Collection[int]) -> dict[int, Fans]:
    """By film id, who gave it five stars in public. Someone whom the reader follows is named first."""
    return {
        film_id: Fans(friend or first, total)
        for batch in batches(film_ids, FILMS_PER_QUERY)
        for film_id, friend, first, total in five_star_counts.rows(
            batch, user.member_id, {user.member_id, *user.blocked}
        )
    }
