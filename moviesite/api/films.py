"""The catalogue, which a visitor may read too."""

from collections.abc import Iterable
from functools import partial
from typing import Annotated

from django.http import HttpRequest
from ninja import Path, Query, Router
from pydantic import Field

from moviesite.api.access import TOKEN_OPTIONAL
from moviesite.api.errors import replies
from moviesite.api.fields import Absent, Decade, Id, InLibrary, text
from moviesite.api.paging import Page, Window
from moviesite.api.shapes import FilmBrief, Name, Score, briefs_by_id, find_films, score_of
from moviesite.catalog.facts import in_given_order, other_names
from moviesite.catalog.search.query import MAX_QUERY_LENGTH
from moviesite.ratings.explore import (
    MOST_FILMS_LISTED,
    Length,
    Order,
    Selection,
    countries_in_use,
    genres_in_use,
    themes_in_use,
)
from moviesite.ratings.finding import results_for
from moviesite.ratings.models import MAX_TAG_LENGTH
from recommender.services.browsing import similar_films
from recommender.services.trained import current_model

SIMILAR_LISTED = 10

router = Router(tags=["films"], auth=None)
get = partial(router.get, openapi_extra=TOKEN_OPTIONAL)


class Search(Window):
    q: Annotated[str, text(MAX_QUERY_LENGTH, min_length=1)] = Field(
        description="A title, its pinyin, a director or actor, a theme or film series, or an IMDb or Douban id or link."
    )


class Exploration(Window):
    order: Order = Order.POPULAR
    genre: Id | Absent = None
    country: Id | Absent = None
    person: Id | Absent = Field(None, description="A director or actor.")
    decade: Decade | Absent = None
    tag: Annotated[str, text(MAX_TAG_LENGTH)] = ""
    unseen: bool = Field(False, description="Leave out what the token's member has watched.")
    theme: Id | Absent = None
    length: Length | Absent = None
    series: bool = Field(False, description="TV series in place of films.")
    in_library: InLibrary = False


class FilmDetails(FilmBrief):
    other_names: list[str]
    summary: str
    directors: list[Name]
    cast: list[Name]
    genres: list[Name]
    countries: list[Name]
    themes: list[Name] = Field(description="Model-labelled, unless an admin has edited them.")
    series: Name | None = Field(description="Its franchise or trilogy.")
    reference_score: Score = Field(description="From public data sets that the operator has loaded.")
    play_url: str | None = Field(description="Its page in the club's Jellyfin. Always null without a token.")
    similar: list[FilmBrief] = Field(max_length=SIMILAR_LISTED)


def briefs(request: HttpRequest, film_ids: list[int]) -> Iterable[FilmBrief]:
    return briefs_by_id(request, film_ids).values()


@get("/search", response=replies(Page[FilmBrief], 422), operation_id="search", summary="Search for films")
def search(request: HttpRequest, asked: Query[Search]) -> Page[FilmBrief]:
    return asked.page(request, results_for(request.user, asked.q.strip()).films, partial(briefs, request))


@get("/films", response=replies(Page[FilmBrief], 422), operation_id="list_films", summary="Explore films")
def list_films(request: HttpRequest, asked: Query[Exploration]) -> Page[FilmBrief]:
    selection = Selection(request.user, **asked.model_dump(exclude={"order", *Window.model_fields}))
    film_ids = selection.film_ids(asked.order, min(asked.reach, MOST_FILMS_LISTED))
    return asked.page(request, film_ids, partial(briefs, request))


@get("/films/{film_id}", response=replies(FilmDetails, 404, 422), operation_id="read_film", summary="One film")
def read_film(request: HttpRequest, film_id: Path[Id]) -> FilmDetails:
    """The id of a merged film gives the film that stayed."""
    [film] = find_films(request, [film_id])
    itself, *similar = briefs(
        request, [film.pk, *similar_films(current_model(), film, request.user, limit=SIMILAR_LISTED)]
    )
    return FilmDetails(
        **dict(itself),
        directors=Name.list_of(in_given_order(film, "directors")),
        cast=Name.list_of(in_given_order(film, "cast")),
        genres=Name.list_of(in_given_order(film, "genres")),
        countries=Name.list_of(in_given_order(film, "countries")),
        themes=Name.list_of(in_given_order(film, "themes")),
        series=Name(id=film.series.pk, name=str(film.series)) if film.series else None,
        other_names=other_names(film),
        summary=film.summary,
        reference_score=score_of(film, "reference_score"),
        play_url=film.play_url_for(request.user) or None,
        similar=similar,
    )


@get("/genres", response=replies(Page[Name], 422), operation_id="list_genres", summary="Genres that have films")
def list_genres(request: HttpRequest, asked: Query[Window]) -> Page[Name]:
    return asked.page(request, genres_in_use(), Name.list_of)


@get("/themes", response=replies(Page[Name], 422), operation_id="list_themes", summary="Themes that have films")
def list_themes(request: HttpRequest, asked: Query[Window]) -> Page[Name]:
    return asked.page(request, themes_in_use(), Name.list_of)


@get("/countries", response=replies(Page[Name], 422), operation_id="list_countries", summary="Countries and regions")
def list_countries(request: HttpRequest, asked: Query[Window]) -> Page[Name]:
    return asked.page(request, countries_in_use(), Name.list_of)
