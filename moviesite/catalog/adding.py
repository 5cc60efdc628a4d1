"""A member adds a film that the catalogue lacks. No listed film is ever changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.catalog.countries import country_names
from moviesite.catalog.genres import genre_names
from moviesite.catalog.models import FILMS_PER_MEMBER, Addition, Alias, Country, Film, Genre, Named, OutsideId, Person
from moviesite.catalog.names import fold, is_chinese
from moviesite.catalog.search.query import A_YEAR_OUT, ANOTHER_YEAR, films_with_ids, find
from moviesite.catalog.search.segment import MISTYPED, WRITTEN
from moviesite.catalog.surnames import directors_by_surname
from moviesite.catalog.titles import keys_to_look_up
from moviesite.core.errors import InputError

N = TypeVar("N", bound=Named)
FILMS_PER_DAY = 20
MOST_DUPLICATES = 6


@dataclass(frozen=True)
class NewFilm:
    title_zh: str = ""
    title_en: str = ""
    original_title: str = ""
    year: int | None = None
    directors: Sequence[str] = ()
    genres: Sequence[str] = ()
    countries: Sequence[str] = ()
    ids: Sequence[tuple[str, str]] = ()  # (source, value)

    @property
    def titles(self) -> list[str]:
        return [title for title in (self.title_zh, self.title_en, self.original_title) if title]


def known_film(new: NewFilm) -> Film | None:
    """The listed film that already has one of its outside ids."""
    return Film.objects.filter(pk__in=films_with_ids(list(new.ids), Film.objects.listed())[:1]).first()


def unlisted_twin(new: NewFilm) -> Film | None:
    """An unlisted film with one of its ids, or else with its name and year and no id that tells the two apart."""
    unlisted = Film.objects.unlisted()
    if with_an_id := films_with_ids(list(new.ids), unlisted):
        return unlisted.get(pk=with_an_id[0])
    namesakes = unlisted.filter(name_keys__key__in=list(map(fold, new.titles)), year=new.year)
    return namesakes.exclude(outside_ids__source__in=[source for source, _value in new.ids]).order_by("pk").first()


def likely_duplicates(new: NewFilm) -> list[int]:
    """Films of the same name, whatever their year, and films of a like name from about the same year."""
    found = [match for title in new.titles for match in find(title, with_typos=True).films.items()]
    keys = {key for title in new.titles for key in keys_to_look_up(title)}
    respelled = Film.objects.listed().filter(name_keys__key__in=keys).values_list("pk", flat=True)
    found += [(film, MISTYPED.word) for film in respelled]
    years = dict(Film.objects.filter(pk__in=[film for film, _close in found]).values_list("pk", "year"))
    likely = []
    for film, closeness in found:
        year = years.get(film)
        gap = abs(year - new.year) if year and new.year else 1
        if closeness == WRITTEN.whole or (gap <= 1 and closeness <= MISTYPED.word):
            likely.append((closeness + (0, A_YEAR_OUT, ANOTHER_YEAR)[min(gap, 2)], -film))
    return list(dict.fromkeys(-film for _remoteness, film in sorted(likely)))[:MOST_DUPLICATES]


def additions_left(member_id: int) -> int:
    recent = Addition.objects.filter(member=member_id, moment__gt=timezone.now() - timedelta(days=1))
    return max(FILMS_PER_DAY - recent.count(), 0)


@transaction.atomic
def add_film(member_id: int, new: NewFilm) -> Film:
    """Return the new film, or the one that already has its id."""
    if film := known_film(new):
        return film
    if not new.titles:
        raise InputError(_("Give a title in at least one language."))
    if not additions_left(member_id):
        raise InputError(
            _("You have added %(limit)d films in the last 24 hours, which is the limit. Please come back tomorrow.")
            % {"limit": FILMS_PER_DAY}
        )
    if not Film.objects.room_for(member_id):
        raise InputError(
            _("You have added %(limit)d films to the catalogue, which is the limit. An admin can add this one.")
            % {"limit": FILMS_PER_MEMBER}
        )
    namesakes = {name: list(Person.objects.filter(pk__in=find(name).people)) for name in new.directors}
    by_surname = directors_by_surname(name for name, people in namesakes.items() if not same_named(people, name, ""))
    film = save_as_typed(unlisted_twin(new) or Film(), new, member_id)
    for name, people in namesakes.items():
        film.directors.add(by_surname.get(name) or named(Person, people, *by_script(name)))
    for name in new.countries:
        film.countries.add(country_named(name))
    for name in new.genres:
        film.genres.add(named(Genre, list(Genre.objects.all()), *genre_names(name)))
    ids = [OutsideId(film=film, source=source, value=value) for source, value in new.ids]
    OutsideId.objects.bulk_create(ids, ignore_conflicts=True)  # an unlisted film may have had them
    Addition.objects.create(film=film, member_id=member_id)
    return film


def save_as_typed(film: Film, new: NewFilm, member_id: int) -> Film:
    """A film that was unlisted keeps its old titles as other names, so that its members still find it."""
    earlier = {film.title_zh, film.title_en, film.original_title}
    for fact in ("title_zh", "title_en", "original_title", "year"):
        setattr(film, fact, getattr(new, fact) or getattr(film, fact))
    film.origin, film.listed, film.added_by_id = Film.Origin.HAND, True, member_id
    film.save()
    for name in sorted(earlier - {"", film.title_zh, film.title_en, film.original_title}):
        Alias.objects.create(film=film, name=name)
    return film


def by_script(name: str) -> tuple[str, str]:
    return ("", name) if is_chinese(name) else (name, "")


def same_named(known: Sequence[N], english: str, chinese: str) -> N | None:
    keys = {fold(english), fold(chinese)} - {""}
    return next((one for one in known if keys & {fold(one.name_en), fold(one.name_zh)}), None)


def named(model: type[N], known: Sequence[N], english: str, chinese: str) -> N:
    return same_named(known, english, chinese) or model.objects.create(name_en=english, name_zh=chinese)


def country_named(name: str) -> Country:
    known, names = list(Country.objects.all()), country_names(*by_script(name))
    respelled = (one for one in known if country_names(one.name_en, one.name_zh) == names)
    return same_named(known, *names) or next(respelled, None) or named(Country, [], *names)
