from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Self, TypeVar

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext_lazy as _

from moviesite.catalog.names import MAX_NAME_LENGTH, in_readers_language
from moviesite.db.prepared import has_rows, related
from moviesite.web.reversing import url_for

FIRST_YEAR, LAST_YEAR = 1870, 2100
MOST_MINUTES = 30_000
# How many listed films may owe their place in the shared catalogue to one member.
FILMS_PER_MEMBER = 3000

Viewer = AbstractBaseUser | AnonymousUser
N = TypeVar("N", bound="Named")


class FilmQuerySet(models.QuerySet["Film"]):
    def listed(self) -> Self:
        return self.filter(listed=True)

    def unlisted(self) -> Self:
        return self.filter(listed=False)

    def in_library(self) -> Self:
        return self.filter(pk__in=Holding.objects.values("film"))

    def visible_to(self, viewer: Viewer) -> Self:
        """An unlisted film exists only for the members who use it, or whose import added it."""
        return self.open_to(viewer.pk)

    def open_to(self, member_id: int | None) -> Self:
        if member_id is None:
            return self.listed()
        uses = (
            Exists(Film._meta.get_field(rows).related_model.objects.filter(film=OuterRef("pk"), **{owner: member_id}))  # type: ignore[union-attr]
            for rows, owner in (("marks", "member"), ("list_entries", "film_list__member"), ("undos", "member"))
        )
        return self.filter(Q(Q(listed=True), Q(added_by=member_id), *uses, _connector=Q.OR))

    def room_for(self, member_id: int) -> int:
        """How many more films this member may add to the shared catalogue."""
        return max(FILMS_PER_MEMBER - self.listed().filter(added_by=member_id).count(), 0)


class NamedQuerySet(models.QuerySet[N]):
    def visible_to(self, viewer: Viewer) -> Self:
        """A name that only unlisted films carry is as hidden as they are."""
        shown = Film.objects.visible_to(viewer).filter(pk=OuterRef("film"))
        return self.filter(self._has_link(Exists(shown)) | ~self._has_link())

    def of_films(self, films: models.QuerySet["Film", Any]) -> Self:
        either = (Q(pk__in=links.filter(film__in=films).values(self._column)) for links in self._links)
        return self.filter(Q(*either, _connector=Q.OR))

    def without_films(self) -> Self:
        return self.filter(~self._has_link())

    def _has_link(self, *conditions: Exists) -> Q:
        either = (Exists(links.filter(*conditions, **{self._column: OuterRef("pk")})) for links in self._links)
        return Q(*either, _connector=Q.OR)

    @property
    def _column(self) -> str:
        return str(self.model._meta.model_name)

    @property
    def _links(self) -> list[models.QuerySet[Any]]:
        relations = (field for field in Film._meta.many_to_many if field.related_model is self.model)
        return [getattr(Film, field.name).through.objects.all() for field in relations]


class Named(models.Model):
    name_en = models.CharField(_("English name"), max_length=MAX_NAME_LENGTH, blank=True)
    name_zh = models.CharField(_("Chinese name"), max_length=MAX_NAME_LENGTH, blank=True)

    objects = NamedQuerySet.as_manager()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return in_readers_language(self.name_en, self.name_zh)

    def clean(self) -> None:
        if not (self.name_en or self.name_zh):
            raise ValidationError(_("Give a name in at least one language."))


class Genre(Named):
    class Meta:
        verbose_name = _("genre")
        verbose_name_plural = _("genres")

    @property
    def name_before_films(self) -> str:
        """Chinese adds 片 for "films", which 纪录片 already ends in."""
        return str(self).removesuffix("片").removesuffix("电影")


class Country(Named):
    class Meta:
        verbose_name = _("country or region")
        verbose_name_plural = _("countries and regions")


class Person(Named):
    class Meta:
        verbose_name = _("director or actor")
        verbose_name_plural = _("directors and actors")

    def get_absolute_url(self) -> str:
        return url_for("person", self.pk)

    @property
    def second_name(self) -> str:
        """The name in the language that the reader does not see."""
        return next((name for name in (self.name_en, self.name_zh) if name != str(self)), "")


class Theme(Named):
    class Meta:
        verbose_name = _("theme")
        verbose_name_plural = _("themes")


class Series(Named):
    """A franchise or a trilogy. A television series is a `Film` of that kind."""

    class Meta:
        verbose_name = _("film series")
        verbose_name_plural = _("film series")


class Film(models.Model):
    class Kind(models.TextChoices):
        FILM = "film", _("Film")
        SERIES = "series", _("TV series")

    class Origin(models.TextChoices):
        SITE = "site"  # an admin or an operator's file has named it
        HAND = "hand"  # a member typed it in, for everyone
        IMPORT = "import"  # it came with a member's history, and lasts as long as someone uses it

    title_zh = models.CharField(_("Chinese title"), max_length=MAX_NAME_LENGTH, blank=True)
    title_en = models.CharField(_("English title"), max_length=MAX_NAME_LENGTH, blank=True)
    original_title = models.CharField(_("original title"), max_length=MAX_NAME_LENGTH, blank=True)
    year = models.PositiveSmallIntegerField(
        _("year"),
        null=True,
        blank=True,
        db_index=True,
        validators=[MinValueValidator(FIRST_YEAR), MaxValueValidator(LAST_YEAR)],
    )
    kind = models.CharField(_("kind"), max_length=6, choices=Kind, default=Kind.FILM, db_default="film")
    # False while nothing has said which kind it is, and it is only assumed to be a film.
    kind_is_certain = models.BooleanField(default=False, db_default=False, editable=False)
    released = models.DateField(_("release date"), null=True, blank=True)
    minutes = models.PositiveSmallIntegerField(
        _("minutes"), null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(MOST_MINUTES)]
    )
    series = models.ForeignKey(
        Series, models.SET_NULL, null=True, blank=True, related_name="films", verbose_name=_("film series")
    )
    fame = models.PositiveSmallIntegerField(
        _("fame"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(5)],
        help_text=_("How well known it is, from 1 to 5. It orders lists until there are ratings."),
    )
    regard = models.FloatField(
        _("regard"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(10)],
        help_text=_("How well regarded it is, from 1 to 10. It is never shown as a score."),
    )
    summary_zh = models.TextField(_("Chinese summary"), max_length=2000, blank=True)
    summary_en = models.TextField(_("English summary"), max_length=2000, blank=True)
    # Names the picture's files. Only `posters.storage` changes it.
    poster = models.CharField(max_length=40, blank=True, default="", db_default="", editable=False)
    genres = models.ManyToManyField(Genre, related_name="films", blank=True, verbose_name=_("genres"))
    countries = models.ManyToManyField(
        Country, related_name="films", blank=True, verbose_name=_("countries and regions")
    )
    directors = models.ManyToManyField(Person, related_name="directed", blank=True, verbose_name=_("directors"))
    cast = models.ManyToManyField(Person, related_name="acted_in", blank=True, verbose_name=_("cast"))
    themes = models.ManyToManyField(Theme, related_name="films", blank=True, verbose_name=_("themes"))
    origin = models.CharField(max_length=6, choices=Origin, default=Origin.SITE, db_default="site", editable=False)
    # Whether everyone can see it. Only an imported film is ever unlisted, by `imports.contributions.listing`.
    listed = models.BooleanField(default=True, db_default=True, editable=False)
    # It was taken out of a list, and must be there for as long as that can be undone.
    kept_until = models.DateTimeField(null=True, editable=False)
    # The member whose allowance it counts toward. Only the admin shows that.
    added_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", editable=False, db_index=False
    )

    objects = FilmQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["id"], condition=Q(listed=False), name="unlisted_films"),
            models.Index(fields=["added_by", "listed"], condition=Q(added_by__isnull=False), name="films_by_member"),
        ]
        verbose_name = _("film")
        verbose_name_plural = _("films")

    def __str__(self) -> str:
        return f"{self.title} ({self.year})" if self.year else self.title

    def get_absolute_url(self) -> str:
        return url_for("film", self.pk)

    def clean(self) -> None:
        if not self.title:
            raise ValidationError(_("Give a title in at least one language."))

    def play_url_for(self, viewer: Viewer) -> str:
        """Empty for a visitor, and for a film that is not in the library."""
        copies = related(Holding, film=self) if viewer.is_authenticated else []
        return copies[0].play_url if copies else ""

    @property
    def title(self) -> str:
        return in_readers_language(self.title_en or self.original_title, self.title_zh)

    @property
    def second_title(self) -> str:
        """The original title, where the reader sees another."""
        return "" if self.original_title == self.title else self.original_title

    @property
    def summary(self) -> str:
        return in_readers_language(self.summary_en, self.summary_zh)


class Authority(models.IntegerChoices):
    """Where a fact came from. Where sources disagree, the highest stands."""

    MEMBER = 1, _("A member")
    DATA_SET = 2, _("A data set")
    BUILT_IN = 3, _("The built-in catalogue")
    WIKIDATA = 4, "Wikidata"
    ADMIN = 5, _("An admin")


class Provenance(models.Model):
    """The `Authority` of a film's facts, by field name. See `provenance`."""

    film = models.OneToOneField(Film, models.CASCADE, primary_key=True, related_name="+")
    facts = models.JSONField(default=dict)

    def __str__(self) -> str:
        return str(self.facts)


class LoadedRow(models.Model):
    """The film that a source's row became. It follows a merge, and has no film once an admin has deleted that."""

    # In place of a digest: its film was merged into that of another row of the same source, which now speaks for it.
    SUPERSEDED = "superseded"

    key = models.TextField(unique=True)
    film = models.ForeignKey(Film, models.SET_NULL, null=True, related_name="+")
    digest = models.CharField(max_length=32)  # of all that the row said

    def __str__(self) -> str:
        return self.key


class Holding(models.Model):
    """A copy of a film in the club's library. A film may have several."""

    film = models.ForeignKey(Film, models.CASCADE, related_name="holdings")
    key = models.CharField(max_length=64, unique=True)  # the media server's id for the copy
    play_url = models.TextField()  # for members only

    def __str__(self) -> str:
        return str(self.film)

    @classmethod
    def library_exists(cls) -> bool:
        return has_rows(cls)


class Flag(models.Model):
    """A member says that something about a film is wrong or missing. Only the admin shows it."""

    class Kind(models.TextChoices):
        DUPLICATE = "duplicate", _("It duplicates another film")
        SERIES = "series", _("It is a TV series")
        NAME = "name", _("A name is missing")

    film = models.ForeignKey(Film, models.CASCADE, related_name="+", verbose_name=_("film"))
    member = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", verbose_name=_("member"))
    kind = models.CharField(_("kind"), max_length=10, choices=Kind)
    other_film = models.ForeignKey(
        Film, models.CASCADE, null=True, blank=True, related_name="+", verbose_name=_("other film")
    )
    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH, blank=True)
    moment = models.DateTimeField(_("added"), auto_now_add=True)

    class Meta:
        verbose_name = _("suggested correction")
        verbose_name_plural = _("suggested corrections")

    def __str__(self) -> str:
        return f"{self.film}: {self.get_kind_display()}"


class Alias(models.Model):
    film = models.ForeignKey(Film, models.CASCADE, related_name="aliases")
    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH)
    # A catalogue or an admin gave it, rather than a data set or a member, so it may be passed on to other sites.
    is_exportable = models.BooleanField(default=False, db_default=False, editable=False)

    class Meta:
        verbose_name = _("other name")
        verbose_name_plural = _("other names")

    def __str__(self) -> str:
        return self.name


class NameKey(models.Model):
    """A film's titles and aliases, folded: an equal key is the same name. Derived: see `indexing`."""

    film = models.ForeignKey(Film, models.CASCADE, related_name="name_keys")
    key = models.CharField(max_length=MAX_NAME_LENGTH)

    class Meta:
        indexes = [models.Index(fields=["key", "film"], name="films_by_name")]

    def __str__(self) -> str:
        return self.key


class NameChange(models.Model):
    """Tells every process which names to read again for its search index. With neither id, all of them."""

    film_id = models.BigIntegerField(null=True)
    person_id = models.BigIntegerField(null=True)
    token = models.IntegerField()  # random, because a rollback or a restored backup uses the same row ids again

    def __str__(self) -> str:
        return str(self.token)


class Addition(models.Model):
    """A member added a film by hand. It counts toward their daily limit, and only the admin shows it."""

    film = models.ForeignKey(Film, models.SET_NULL, null=True, related_name="+", verbose_name=_("film"))
    member = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", verbose_name=_("member"))
    moment = models.DateTimeField(_("added"), auto_now_add=True)

    class Meta:
        verbose_name = _("film added by a member")
        verbose_name_plural = _("films added by members")

    def __str__(self) -> str:
        return str(self.film or "")


class Source(models.TextChoices):
    """In order of trust."""

    IMDB = "imdb", "IMDb"
    DOUBAN = "douban", _("Douban")
    WIKIDATA = "wikidata", "Wikidata"
    TMDB = "tmdb", "TMDB"
    TRAKT = "trakt", "Trakt"
    LETTERBOXD = "letterboxd", "Letterboxd"
    MOVIELENS = "movielens", "MovieLens"


PUBLIC_PAGES: dict[str, str] = {
    Source.IMDB: "https://www.imdb.com/title/{}/",
    Source.DOUBAN: "https://movie.douban.com/subject/{}/",
    Source.TMDB: "https://www.themoviedb.org/movie/{}",
    Source.WIKIDATA: "https://www.wikidata.org/wiki/{}",
}


class OutsideId(models.Model):
    film = models.ForeignKey(Film, models.CASCADE, related_name="outside_ids")
    source = models.CharField(_("source"), max_length=12, choices=Source)
    value = models.SlugField(_("id"), max_length=100, db_index=False)
    is_exportable = models.BooleanField(default=False, db_default=False, editable=False)  # as for `Alias`

    class Meta:
        verbose_name = _("outside id")
        verbose_name_plural = _("outside ids")
        constraints = [models.UniqueConstraint(fields=["source", "value"], name="one_film_per_outside_id")]

    def __str__(self) -> str:
        return f"{self.get_source_display()} {self.value}"

    @property
    def url(self) -> str:
        return PUBLIC_PAGES.get(self.source, "").format(self.value)

    @classmethod
    def by_film(cls, film_ids: Iterable[Any]) -> defaultdict[int, dict[str, list[str]]]:
        """Each film's ids by source, oldest first."""
        ids: defaultdict[int, dict[str, list[str]]] = defaultdict(dict)
        rows = cls.objects.filter(film__in=film_ids).order_by("pk").values_list("film", "source", "value")
        for film_id, source, value in rows:
            ids[film_id].setdefault(source, []).append(value)
        return ids


class MergedFilm(models.Model):
    """A film that became part of another. Old links and reference ratings still name it by its id."""

    id = models.BigIntegerField(_("old id"), primary_key=True)
    title = models.TextField(_("merged film"))  # empty for an unlisted film, which admins must not learn of
    # Always a film that exists: a later merge moves it on, so there is no chain to follow.
    film = models.ForeignKey(Film, models.CASCADE, related_name="+", verbose_name=_("now part of"))
    moment = models.DateTimeField(_("merged"), auto_now_add=True)

    class Meta:
        verbose_name = _("merged film")
        verbose_name_plural = _("merged films")

    def __str__(self) -> str:
        return self.title

    @classmethod
    def successor_of(cls, film_id: int) -> Film | None:
        """The film that the one with this id was merged into."""
        return Film.objects.filter(pk__in=cls.objects.filter(pk=film_id).values("film")).first()
