"""The catalogue as the engine's arrays."""

import numpy as np
from django.db.models import Value
from django.db.models.functions import Coalesce, NullIf

from moviesite.catalog.models import Film
from moviesite.db.bulk import Joined, fetch_columns, split_integers
from recommender.engine.data import UNKNOWN_YEAR, FilmFacts, Labels
from recommender.engine.series import series_numbers
from recommender.services.marks import ABSENT, Ids, positions


def read_facts() -> tuple[Ids, FilmFacts]:
    """Every listed film's id, in the order of the engine's columns, and its facts."""
    title = Coalesce(NullIf("title_en", Value("")), NullIf("title_zh", Value("")), "original_title")
    columns = "pk", Coalesce("year", UNKNOWN_YEAR), title, Coalesce("fame", 0), Coalesce("regard", 0.0)
    films = Film.objects.listed().order_by("pk").values_list(*columns)
    pks, years, titles, fame, regard = fetch_columns(films)
    film_ids = np.array(pks, np.int64)
    return film_ids, FilmFacts(
        years=np.array(years, np.int16),
        genres=read_labels("genres", "genre", film_ids),
        directors=read_labels("directors", "person", film_ids),
        countries=read_labels("countries", "country", film_ids),
        series=series_numbers(titles),
        cast=read_labels("cast", "person", film_ids),
        themes=read_labels("themes", "theme", film_ids),
        fame=np.array(fame, np.float32),
        regard=np.array(regard, np.float32),
    )


def read_labels(relation: str, label: str, film_ids: Ids) -> Labels:
    pairs = getattr(Film, relation).through.objects.aggregate(films=Joined("film"), keys=Joined(label))
    films, keys = (split_integers([text or ""]) for text in pairs.values())
    columns = positions(film_ids, films)
    return Labels.from_pairs(columns[columns != ABSENT], keys[columns != ABSENT], film_count=len(film_ids))
