"""The catalogue as the engine's arrays."""

import numpy as np

from moviesite.bulk import integer_columns
from moviesite.catalog.models import Film
from recommender.engine.data import UNKNOWN_YEAR, FilmFacts, Labels
from recommender.engine.series import series_numbers
from recommender.services.marks import ABSENT, Ids, positions


def read_facts() -> tuple[Ids, FilmFacts]:
    """Every film's id, in the order of the engine's columns, and its facts."""
    films = list(Film.objects.order_by("pk").values_list("pk", "year", "title_en", "title_zh", "original_title"))
    film_ids = np.array([film[0] for film in films], np.int64)
    return film_ids, FilmFacts(
        years=np.array([film[1] or UNKNOWN_YEAR for film in films], np.int16),
        genres=read_labels("genres", "genre", film_ids),
        directors=read_labels("directors", "person", film_ids),
        countries=read_labels("countries", "country", film_ids),
        series=series_numbers([english or chinese or original for _, _, english, chinese, original in films]),
    )


def read_labels(relation: str, label: str, film_ids: Ids) -> Labels:
    films, keys = integer_columns(getattr(Film, relation).through.objects.values_list("film", label))
    columns = positions(film_ids, films)
    return Labels.from_pairs(columns[columns != ABSENT], keys[columns != ABSENT], film_count=len(film_ids))
