"""The films that a newcomer is asked about: those that a reader of their language, in this club, may have seen."""

from collections.abc import Iterator, Set
from itertools import islice

import numpy as np
from django.contrib.auth.models import AnonymousUser
from django.db.models import Q
from django.utils import timezone
from numpy.typing import NDArray

from moviesite.catalog.models import Country, Film
from moviesite.catalog.names import reads_chinese
from moviesite.ratings.explore import Selection
from moviesite.ratings.models import FilmScore, Renown
from recommender.engine import ranking
from recommender.engine.data import Floats
from recommender.engine.ranking.asking import Pool, asking_order
from recommender.services.cache import Cache
from recommender.services.kinds import Kinds, current_kinds
from recommender.services.marks import Ids
from recommender.services.trained import Trained

FIRST_VISIT_FILMS, BEST_KNOWN = 200, 600
CHINESE_SPEAKING = Q(name_en__in=["China", "Hong Kong", "Taiwan"]) | Q(name_zh__in=["中国大陆", "中国香港", "中国台湾"])
ENGLISH_SPEAKING = Q(name_en__in=["United States", "United Kingdom"]) | Q(name_zh__in=["美国", "英国"])
# These are added to the logarithm of a film's popularity.
CLUB_BONUS, TELLING_BONUS = 2.0, 0.4
# For a film in the reader's language, and against a Chinese one for an English reader. The catalogue's fame blends
# both audiences, and Chinese readers see more foreign films than English ones do.
CHINESE_BONUS, ENGLISH_BONUS, UNTRAVELLED_PENALTY = 1.0, 1.3, 1.0
# People have mostly seen recent films. A film loses this each time that its age, counted from ten years, doubles.
AGE_PENALTY, YOUNGEST_AGE = 0.2, 10
LEAST_POPULARITY = 0.1
FIRST_DECADE = 1970  # earlier films count with this decade's, or else the classics would take most places
# What two films' likeness gains from the same region, decade and genres.
REGION_WEIGHT, DECADE_WEIGHT, GENRE_WEIGHT = 0.4, 0.3, 0.4

cached_pools = Cache[Pool](size=2)


def first_visit_films(
    trained: Trained | None, *, answered: Set[int] = frozenset(), unseen: Set[int] = frozenset()
) -> Iterator[int]:
    """Film ids, worked out one at a time, without those that are `answered` or `unseen`."""
    kinds, chinese = current_kinds(trained), reads_chinese()
    pool = cached_pools.get(trained, kinds.change, lambda _earlier: read_pool(trained, kinds, chinese), chinese)
    order = islice(asking_order(pool, np.isin(pool.film_ids, list(unseen))), FIRST_VISIT_FILMS)
    return (film_id for film_id in order if film_id not in answered and film_id not in unseen)


def read_pool(trained: Trained | None, kinds: Kinds, chinese: bool) -> Pool:
    """The best known films, those in the reader's language, the club's own, and those that say most about a taste."""
    chinese_ids, english_ids = (
        list(Country.objects.filter(names).values_list("pk", flat=True))
        for names in (CHINESE_SPEAKING, ENGLISH_SPEAKING)
    )
    home_ids, untravelled_ids = (chinese_ids, []) if chinese else (english_ids, chinese_ids)
    shown, made_in = Selection(AnonymousUser()).condition(), Film.countries.through.objects
    best_known = Renown.objects.filter(shown).order_by("-popularity", "-pk").values_list("pk", flat=True)
    from_home = best_known.filter(pk__in=made_in.filter(country__in=home_ids).values("film"))
    most_rated = FilmScore.objects.filter(shown).order_by("-count", "-pk").values_list("pk", "count")
    club, telling = dict(most_rated[:FIRST_VISIT_FILMS]), telling_films(trained, kinds)
    wanted = np.array(list({*best_known[:BEST_KNOWN], *from_home[:FIRST_VISIT_FILMS], *club, *telling}), np.int64)
    films = Film.objects.listed().filter(pk__in=wanted[kinds.films_among(wanted)].tolist()).order_by("pk")
    rows = list(films.values_list("pk", "year", "series", "renown__popularity"))
    film_ids = np.array([pk for pk, *_ in rows], np.int64)

    countries = list(made_in.filter(film__in=film_ids.tolist()).values_list("film", "country"))
    # The home countries count as one region, or else they would take a share of the list each.
    regions = [(pk, 0 if country in home_ids else country) for pk, country in countries]
    genres = list(Film.genres.through.objects.filter(film__in=film_ids.tolist()).values_list("film", "genre"))
    decades = [(pk, max(year, FIRST_DECADE) // 10) for pk, year, *_ in rows if year]
    groups = ((regions, REGION_WEIGHT), (decades, DECADE_WEIGHT), (genres, GENRE_WEIGHT))

    this_year = timezone.localdate().year
    ages = np.maximum([this_year - (year or this_year) for _pk, year, *_ in rows], YOUNGEST_AGE)
    # One member's whole collection is not what the club knows.
    raters = np.array([max(club.get(pk, 0) - 1, 0) for pk in film_ids.tolist()])
    merits = (
        np.log([max(popularity or 0, LEAST_POPULARITY) for *_, popularity in rows])
        + (CHINESE_BONUS if chinese else ENGLISH_BONUS) * made_only_in(home_ids, film_ids, countries)
        - UNTRAVELLED_PENALTY * made_only_in(untravelled_ids, film_ids, countries)
        - AGE_PENALTY * np.log2(ages / YOUNGEST_AGE)
        + CLUB_BONUS * raters / (raters.max(initial=0) + 1)
        + TELLING_BONUS * np.isin(film_ids, telling)
    )
    return Pool(
        film_ids,
        merits.astype(np.float32),
        np.hstack([unit_rows(film_ids, pairs) * np.float32(weight**0.5) for pairs, weight in groups]),
        np.array([series or -pk for pk, _year, series, _popularity in rows], np.int64),
    )


def made_only_in(country_ids: list[int], film_ids: Ids, countries: list[tuple[int, int]]) -> NDArray[np.bool_]:
    """`countries` pairs a film's id with each of its countries."""
    elsewhere = [pk for pk, country in countries if country not in country_ids]
    return np.isin(film_ids, [pk for pk, _country in countries]) & ~np.isin(film_ids, elsewhere)


def telling_films(trained: Trained | None, kinds: Kinds) -> list[int]:
    """Widely seen films that divide people, once the model has the marks to tell which."""
    if trained is None or (kinds.has_catalogue and trained.has_few_marks):
        return []
    film_ids: list[int] = trained.film_ids[ranking.first_visit_films(trained.model.ranking, FIRST_VISIT_FILMS)].tolist()
    return film_ids


def unit_rows(film_ids: Ids, pairs: list[tuple[int, int]]) -> Floats:
    """Films by labels, from pairs of a film's id and a label. A row has length 1, unless its film has no label."""
    films, labels = np.array(pairs, np.int64).reshape(-1, 2).T
    distinct, columns = np.unique(labels, return_inverse=True)
    matrix: NDArray[np.float32] = np.zeros((len(film_ids), len(distinct)), np.float32)
    matrix[np.searchsorted(film_ids, films), columns] = 1
    return np.asarray(matrix / np.sqrt(np.maximum(matrix.sum(axis=1, keepdims=True), 1)), np.float32)
