"""Films filtered and put in order, reading no more of a large catalogue than the pages asked for need."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import Avg, Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member, blocked_around
from moviesite.catalog.genres import NOT_OFFERED
from moviesite.catalog.models import FIRST_YEAR, LAST_YEAR, Country, Film, FilmQuerySet, Genre, Holding, Theme
from moviesite.catalog.names import fold
from moviesite.catalog.search.groups import theme_names
from moviesite.catalog.search.pinyin import sound_of
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import Mark, Renown, Tag, best_known_first
from moviesite.ratings.models.marks import MarkQuerySet
from moviesite.ratings.records import commonest_first

# Up to this many films are quicker to fetch and sort than to look for along an index of all films.
FEW_FILMS = 3000
# A hidden gem is not in the best-known third of the films with a score, counting no more than this many.
FILMS_WEIGHED_FOR_GEMS = 6000
RECENT_TAGS = 1000
# A page costs as much as all those before it, so the list ends here.
MOST_FILMS_LISTED = 10_000
DECADES = range(LAST_YEAR, FIRST_YEAR - 1, -10)


class Order(models.TextChoices):
    POPULAR = "popular", _("Popular")
    NEWEST = "newest", _("Newest")
    BEST = "best", _("Best rated")
    GEMS = "gems", _("Hidden gems")


class Length(models.TextChoices):
    SHORT = "up-to-90", _("Up to 90 minutes")
    USUAL = "up-to-120", _("Up to 2 hours")
    LONG = "over-120", _("Over 2 hours")
    EPIC = "over-150", _("Over 2½ hours")


MINUTES: dict[str, Q] = {
    Length.SHORT: Q(minutes__lte=90),
    Length.USUAL: Q(minutes__lte=120),
    Length.LONG: Q(minutes__gt=120),
    Length.EPIC: Q(minutes__gt=150),
}


@dataclass(frozen=True)
class Selection:
    viewer: Member | AnonymousUser
    genre: int | None = None
    country: int | None = None
    decade: int | None = None
    person: int | None = None
    tag: str = ""
    unseen: bool = False
    theme: int | None = None
    length: str | None = None
    series: bool = False  # TV series in place of films
    in_library: bool = False

    def film_ids(self, order: str, limit: int) -> list[int]:
        if order == Order.POPULAR and self == Selection(self.viewer):
            # The first pages of Explore and the shelves of the home page.
            popular = most_popular(limit).values(self.viewer.pk or 0)
            if len(popular) == limit:
                return popular
        fits, found = self.condition(), list[int]()
        for part in parts_in_order(order):
            found += part.filter(fits).values_list("pk", flat=True)[: limit - len(found)]
            if len(found) == limit:
                break
        return found

    def condition(self) -> Q:
        """Holds for the rows of any table whose primary key is the film."""
        films = Film.objects.visible_to(self.viewer).filter(kind=kind_asked_for(self.series))
        if self.length:
            films = films.filter(MINUTES[self.length])
        fits = among(films, "pk") if self.series else Q(Exists(films.filter(pk=OuterRef("pk"))))
        if self.in_library:
            # Only members learn what the club holds.
            fits &= among(Holding.objects.all() if self.viewer.is_authenticated else Holding.objects.none(), "film")
        if self.theme:
            fits &= among(Film.themes.through.objects.filter(theme=self.theme), "film")
        if self.genre:
            fits &= among(Film.genres.through.objects.filter(genre=self.genre), "film")
        if self.country:
            fits &= among(Film.countries.through.objects.filter(country=self.country), "film")
        if self.decade:
            fits &= among(Film.objects.filter(year__range=(self.decade, self.decade + 9)), "pk")
        if self.person:
            fits &= Q(pk__in=films_of(self.person).values("pk"))
        if self.tag:
            fits &= tagged(shown_marks(self.viewer), Tag.key_for(self.tag))
        if self.unseen and self.viewer.is_authenticated:
            fits &= ~Q(Exists(self.viewer.marks.watched().filter(film=OuterRef("pk"))))
        return fits


@lru_cache
def most_popular(limit: int) -> Prepared[Any]:
    def first_part(viewer_id: Any) -> QuerySet[Any, Any]:
        films = Film.objects.open_to(viewer_id).filter(kind=Film.Kind.FILM, pk=OuterRef("pk"))
        return parts_in_order(Order.POPULAR)[0].filter(Exists(films)).values_list("pk")[:limit]

    return Prepared(first_part)


def kind_asked_for(series: bool) -> str:
    return Film.Kind.SERIES if series else Film.Kind.FILM


def among(rows: QuerySet[Any], film: str) -> Q:
    """EXISTS for many films and IN for few: without statistics, SQLite chooses its plan by the form of the query."""
    if rows[FEW_FILMS:].exists():
        return Q(Exists(rows.filter(**{film: OuterRef("pk")})))
    return Q(pk__in=rows.values(film))


def tagged(marks: MarkQuerySet, key: str) -> Q:
    """As `among`. With a join in the first form, SQLite could start from the tag again for every film."""
    films = marks.filter(tags__key=key).values("film")
    # Counting uses is far quicker than counting films, and settles it for most tags.
    if Tag.objects.filter(key=key)[3 * FEW_FILMS :].exists() and films.distinct()[FEW_FILMS:].exists():
        return Q(Exists(marks.filter(Exists(Tag.objects.filter(mark=OuterRef("pk"), key=key)), film=OuterRef("pk"))))
    return Q(pk__in=films)


def parts_in_order(order: str) -> list[QuerySet[Any]]:
    """Querysets to read one after another. Each can use an index, which one query with NULLS LAST could not."""
    if order == Order.NEWEST:
        # A mistyped year would otherwise head the list for decades.
        is_dated = Q(year__lte=timezone.localdate().year + 1)
        dated = Film.objects.filter(is_dated).order_by("-year", best_known_first(), "-pk")
        return [dated, Film.objects.exclude(is_dated).order_by("-pk")]
    if order == Order.POPULAR:
        unrated = Film.objects.filter(renown=None).order_by(F("year").desc(nulls_last=True), "-pk")
        return [Renown.objects.order_by("-popularity", "-pk"), unrated]
    scored = Renown.objects.filter(merit__isnull=False)
    if order == Order.GEMS:
        scored = hidden_gems(scored)
    return [scored.order_by("-merit", "-popularity", "-pk")]


def hidden_gems(scored: QuerySet[Renown]) -> QuerySet[Renown]:
    by_fame = scored.order_by("-popularity")
    known = by_fame[:FILMS_WEIGHED_FOR_GEMS].aggregate(count=Count("*"), merit=Avg("merit"))
    if not known["count"]:
        return scored.none()
    least_famous = by_fame.values_list("popularity", flat=True)[known["count"] // 3]
    return scored.filter(popularity__lt=least_famous, merit__gte=known["merit"])


def films_of(person_id: int, roles: tuple[str, ...] = ("directors", "cast")) -> FilmQuerySet:
    first, *rest = (getattr(Film, role).through.objects.filter(person=person_id).values("film") for role in roles)
    return Film.objects.filter(pk__in=first.union(*rest) if rest else first)


def shown_marks(viewer: Member | AnonymousUser) -> MarkQuerySet:
    return Mark.objects.visible_to(viewer).of_active_members()


@Prepared
def latest_public_tags(viewer_id: Any, blocked: Any) -> QuerySet[Tag, Any]:
    marks = Mark.objects.open_to(viewer_id, blocked).of_active_members().public()
    latest = Tag.objects.filter(Exists(marks.filter(pk=OuterRef("mark")))).order_by("-pk")
    return commonest_first(Tag.objects.filter(pk__in=latest.values("pk")[:RECENT_TAGS]))


def common_tags(viewer: Member | AnonymousUser, limit: int) -> list[str]:
    """The most used among the latest public tags."""
    return latest_public_tags.values(viewer.pk or 0, blocked_around(viewer))[:limit]


@Prepared
def used_genres() -> QuerySet[Genre]:
    offered = Genre.objects.exclude(name_en__in=NOT_OFFERED)
    return offered.filter(Exists(Film.genres.through.objects.filter(genre=OuterRef("pk"), film__listed=True)))


def genres_in_use() -> list[Genre]:
    return sorted(used_genres.objects(), key=lambda genre: genre.name_en)


def themes_in_use() -> list[Theme]:
    """In the reader's alphabetical order, which for Chinese is that of pinyin."""
    themes = (Theme(pk=pk, name_en=english, name_zh=chinese) for pk, english, chinese in theme_names.rows())
    return sorted(themes, key=lambda theme: sound_of(fold(str(theme))))


@Prepared
def used_countries() -> QuerySet[Country]:
    in_use = Film.countries.through.objects.filter(country=OuterRef("pk"), film__listed=True)
    return Country.objects.filter(Exists(in_use)).order_by("name_en", "name_zh")


def countries_in_use() -> list[Country]:
    return used_countries.objects()


@Prepared
def used_decades() -> QuerySet[Film, Any]:
    """One row, with a flag for each of DECADES. Asking for distinct years would read every film's."""
    flags = (Exists(Film.objects.listed().filter(year__range=(decade, decade + 9))) for decade in DECADES)
    return Film.objects.order_by().values_list(*flags)[:1]


def decades_in_use() -> list[int]:
    return [decade for flags in used_decades.rows() for decade in compress(DECADES, flags)]
