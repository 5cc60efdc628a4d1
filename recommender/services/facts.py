"""The catalogue as the engine's arrays."""

from datetime import UTC, datetime, time

import numpy as np
from django.db.models import Value
from django.db.models.functions import Coalesce, NullIf
from django.utils import timezone
from numpy.typing import NDArray

from moviesite.catalog.models import Film
from moviesite.db.bulk import Joined, fetch_columns, split_integers
from recommender.engine.data import UNDATED, UNKNOWN_YEAR, FilmFacts, Labels
from recommender.engine.series import NO_SERIES, series_numbers
from recommender.services.marks import ABSENT, Ids, positions

# For an older film the year says enough, and its date may be that of a revival.
YEARS_WITH_DATES = 3


def read_facts() -> tuple[Ids, FilmFacts]:
    """Every listed film's id, in the order of the engine's columns, and its facts."""
    title = Coalesce(NullIf("title_en", Value("")), NullIf("title_zh", Value("")), "original_title")
    columns = "pk", Coalesce("year", UNKNOWN_YEAR), title, Coalesce("fame", 0), Coalesce("regard", 0.0)
    films = Film.objects.listed().order_by("pk").values_list(*columns, Coalesce("series", NO_SERIES))
    pks, years, titles, fame, regard, series = fetch_columns(films)
    film_ids = np.array(pks, np.int64)
    return film_ids, FilmFacts(
        years=np.array(years, np.int16),
        genres=read_labels("genres", "genre", film_ids),
        directors=read_labels("directors", "person", film_ids),
        countries=read_labels("countries", "country", film_ids),
        series=series_numbers(titles, series),
        cast=read_labels("cast", "person", film_ids),
        themes=read_labels("themes", "theme", film_ids),
        fame=np.array(fame, np.float32),
        regard=np.array(regard, np.float32),
        released=read_release_dates(film_ids),
    )


def read_release_dates(film_ids: Ids) -> NDArray[np.int64]:
    recent = Film.objects.filter(year__gte=timezone.now().year - YEARS_WITH_DATES, released__isnull=False)
    days = dict(recent.values_list("pk", "released"))
    moments = np.array([datetime.combine(day, time(), UTC).timestamp() for day in days.values() if day], np.int64)
    columns, released = positions(film_ids, list(days)), np.full(len(film_ids), UNDATED, np.int64)
    released[columns[columns != ABSENT]] = moments[columns != ABSENT]
    return released


def read_labels(relation: str, label: str, film_ids: Ids) -> Labels:
    pairs = getattr(Film, relation).through.objects.aggregate(films=Joined("film"), keys=Joined(label))
    films, keys = (split_integers([text or ""]) for text in pairs.values())
    columns = positions(film_ids, films)
    return Labels.from_pairs(columns[columns != ABSENT], keys[columns != ABSENT], film_count=len(film_ids))
