"""A member's marks as one viewer may see them: filtered, sorted and counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from django.contrib.auth.models import AnonymousUser
from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Sum, When
from django.db.models.functions import Coalesce
from django.utils.functional import cached_property

from moviesite.accounts.models import Member, blocked_around
from moviesite.catalog.models import Film, Genre
from moviesite.db.prepared import Prepared, count_of
from moviesite.ratings.models import SCORES, Mark, Review, Tag
from moviesite.ratings.models.marks import MarkQuerySet
from moviesite.ratings.models.privacy import FilmRecordQuerySet
from moviesite.ratings.records import commonest

UNRATED = 0
TAGS_SHOWN = 40

LATEST = (F("date").desc(nulls_last=True), F("moment").desc(nulls_last=True), F("pk").desc())
ORDERS = {
    "latest": LATEST,
    "earliest": (F("date").asc(nulls_last=True), F("moment").asc(nulls_last=True), F("pk").asc()),
    "highest": (F("score").desc(nulls_last=True), *LATEST),
    "lowest": (F("score").asc(nulls_last=True), *LATEST),
    "newest": (F("film__year").desc(nulls_last=True), *LATEST),
    "oldest": (F("film__year").asc(nulls_last=True), *LATEST),
    "acclaimed": (F("film__site_score__bayesian_mean").desc(nulls_last=True), *LATEST),
}


@dataclass(frozen=True)
class Selection:
    score: int | None = None  # half stars, or UNRATED
    genre: int | None = None
    decade: int | None = None
    tag: str = ""
    private: bool = False
    order: str = "latest"


class Tally(NamedTuple):
    films: int = 0
    rated: int = 0
    half_stars: int = 0

    @property
    def mean_stars(self) -> float | None:
        return self.half_stars / self.rated / 2 if self.rated else None


def marks_seen(member_id: Any, viewer_id: Any, blocked: Any) -> MarkQuerySet:
    return Mark.objects.filter(member=member_id).open_to(viewer_id, blocked)


def reviews_seen(member_id: Any, viewer_id: Any, blocked: Any) -> FilmRecordQuerySet[Review]:
    return Review.objects.filter(member=member_id).open_to(viewer_id, blocked)


@Prepared
def count_reviews(member_id: Any, viewer_id: Any, blocked: Any) -> QuerySet[Review, Any]:
    return count_of(reviews_seen(member_id, viewer_id, blocked))


@Prepared
def count_rewatch_wishes(member_id: Any, viewer_id: Any, blocked: Any) -> QuerySet[Mark, Any]:
    return count_of(marks_seen(member_id, viewer_id, blocked).filter(wish_again=True))


@Prepared
def count_by_status_and_score(member_id: Any, viewer_id: Any, blocked: Any) -> QuerySet[Mark, Any]:
    groups = marks_seen(member_id, viewer_id, blocked).values_list("status", "score")
    return groups.annotate(marks=Count("*"), hidden=Count("pk", filter=Q(private=True)))


def having_status(marks: MarkQuerySet, status: str) -> MarkQuerySet:
    """A film that is to be seen again is among both the watched and the wishes."""
    return marks.wished() if status == Mark.Status.WISH else marks.watched()


def ordered(marks: MarkQuerySet, status: str | None, order: str) -> MarkQuerySet:
    if status == Mark.Status.WISH and order == "latest":
        # The date of a film that is to be seen again is its last viewing, which may be years before the wish.
        wished = Case(When(wish_again=True, then=Coalesce("announced", "moment")), default="moment")
        return marks.order_by(wished.desc(nulls_last=True), *LATEST)
    return marks.order_by(*ORDERS[order])


@cache
def latest_marks(status: str, limit: int) -> Prepared[Mark]:
    def latest(member_id: Any, viewer_id: Any, blocked: Any) -> QuerySet[Mark]:
        return ordered(having_status(marks_seen(member_id, viewer_id, blocked), status), status, "latest")[:limit]

    return Prepared(latest)


class History:
    """The owner's history includes their private marks. Anyone else's holds no trace of them."""

    def __init__(self, member: Member, viewer: Member | AnonymousUser) -> None:
        self.member, self.viewer = member, viewer
        self._arguments = member.pk, viewer.pk or 0, blocked_around(viewer)

    @cached_property
    def marks(self) -> MarkQuerySet:
        return self.member.marks.visible_to(self.viewer)

    @cached_property
    def reviews(self) -> FilmRecordQuerySet[Review]:
        return self.member.reviews.visible_to(self.viewer).newest_first()

    @cached_property
    def totals(self) -> dict[str, int]:
        """How many are `watched`, `wish`, `reviewed` and `private`."""
        totals = dict.fromkeys([*Mark.Status.values, "private"], 0)
        [totals["reviewed"]] = count_reviews.values(*self._arguments)
        [totals[Mark.Status.WISH]] = count_rewatch_wishes.values(*self._arguments)
        for status, _score, marks, private in self._groups:
            totals[status] += marks
            totals["private"] += private
        return totals

    @cached_property
    def scores(self) -> Counter[int]:
        """Watched films by half stars, or UNRATED."""
        watched = (group for group in self._groups if group[0] == Mark.Status.WATCHED)
        return Counter({score or UNRATED: marks for _status, score, marks, *_ in watched})

    @property
    def overall(self) -> Tally:
        rated = {score: self.scores[score] for score in SCORES}
        return Tally(self.scores.total(), sum(rated.values()), sum(score * films for score, films in rated.items()))

    @cached_property
    def _groups(self) -> list[tuple[str, int | None, int, int]]:
        return count_by_status_and_score.rows(*self._arguments)

    def with_status(self, status: str) -> MarkQuerySet:
        return having_status(self.marks, status)

    def latest(self, status: str, limit: int) -> list[Mark]:
        return latest_marks(status, limit).objects(*self._arguments)

    def select(self, status: str | None, chosen: Selection) -> MarkQuerySet:
        marks = self.with_status(status) if status else self.marks
        if chosen.score is not None:
            marks = marks.filter(score=chosen.score or None)
        if chosen.genre:
            marks = marks.filter(Exists(Film.genres.through.objects.filter(film=OuterRef("film"), genre=chosen.genre)))
        if chosen.decade:
            marks = marks.filter(film__year__range=(chosen.decade, chosen.decade + 9))
        if chosen.tag:
            marks = marks.filter(tags__key=Tag.key_for(chosen.tag))
        if chosen.private:
            marks = marks.filter(private=True)
        return ordered(marks, status, chosen.order)

    def genres(self, status: str) -> dict[Genre, Tally]:
        """The commonest first."""
        tallies = dict(self._tallies(status, "film__genres"))
        genres = Genre.objects.filter(pk__in=tallies)
        return {genre: tallies[genre.pk] for genre in sorted(genres, key=lambda g: (-tallies[g.pk].films, g.name_en))}

    def decades(self, status: str) -> dict[int, Tally]:
        """By year of release, the earliest first."""
        years = defaultdict(list)
        for year, tally in sorted(self._tallies(status, "film__year")):
            years[year // 10 * 10].append(tally)
        return {decade: Tally(*map(sum, zip(*tallies, strict=True))) for decade, tallies in years.items()}

    def tags(self, status: str) -> list[str]:
        return commonest(Tag.objects.filter(mark__in=self.with_status(status)), TAGS_SHOWN)

    def _tallies(self, status: str, field: str) -> Iterable[tuple[int, Tally]]:
        groups = self.with_status(status).values_list(field)
        rows = groups.annotate(Count("pk"), Count("score"), half_stars=Sum("score", default=0))
        return ((key, Tally(*counts)) for key, *counts in rows if key is not None)
