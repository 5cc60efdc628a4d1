"""Films and members as replies show them."""

from collections.abc import Collection, Sequence
from typing import Self

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field

from moviesite.accounts.avatars import LARGE, avatar_url
from moviesite.accounts.models import Member
from moviesite.api.errors import ApiError, Code
from moviesite.catalog.models import Film, MergedFilm, Named, OutsideId
from moviesite.catalog.posters.pictures import WIDTHS
from moviesite.catalog.posters.storage import seconds_left


class Name(BaseModel):
    id: int
    name: str

    @classmethod
    def list_of(cls, rows: Sequence[Named]) -> list[Self]:
        return [cls(id=row.pk, name=str(row)) for row in rows]


class MemberBrief(BaseModel):
    username: str
    name: str
    simulated: bool = Field(description="True for the demo's members, who are not people.")
    avatar: str | None = Field(description="A square picture, or null where pages draw an initial.")
    url: str

    @classmethod
    def of(cls, request: HttpRequest, member: Member) -> "MemberBrief":
        url = request.build_absolute_uri(member.get_absolute_url())
        avatar = request.build_absolute_uri(avatar_url(member, LARGE)) if member.avatar else None
        return MemberBrief(
            username=member.username, name=str(member), simulated=member.is_simulated, avatar=avatar, url=url
        )


class Score(BaseModel):
    mean: float | None = Field(description="Out of 10, or null with too few ratings.")
    count: int


class FilmBrief(BaseModel):
    id: int
    title: str
    original_title: str
    year: int | None
    kind: Film.Kind = Field(description="A title is a film unless something says that it is a television series.")
    minutes: int | None
    ids: dict[str, list[str]] = Field(description="Ids at other sites, by source.", examples=[{"imdb": ["tt0118694"]}])
    site_score: Score = Field(description="Members' public ratings.")
    poster: str | None
    url: str


def score_of(film: Film, relation: str) -> Score:
    score = getattr(film, relation, None)
    return Score(mean=score.mean if score and score.is_shown else None, count=score.count if score else 0)


def briefs_by_id(request: HttpRequest, film_ids: Collection[int]) -> dict[int, FilmBrief]:
    """In the order given, without any film that has been deleted since."""
    films = Film.objects.visible_to(request.user).select_related("site_score").in_bulk(film_ids)
    ids = OutsideId.by_film(films)
    return {pk: brief(request, films[pk], ids[pk]) for pk in film_ids if pk in films}


def brief(request: HttpRequest, film: Film, ids: dict[str, list[str]]) -> FilmBrief:
    return FilmBrief(
        id=film.pk,
        title=film.title,
        original_title=film.original_title,
        year=film.year,
        kind=Film.Kind(film.kind),
        minutes=film.minutes,
        ids=ids,
        site_score=score_of(film, "site_score"),
        poster=poster_of(request, film),
        url=request.build_absolute_uri(film.get_absolute_url()),
    )


def poster_of(request: HttpRequest, film: Film) -> str | None:
    if not seconds_left(film.poster):
        return None
    return request.build_absolute_uri(reverse("poster", args=[film.poster, max(WIDTHS)]))


def find_films(request: HttpRequest, film_ids: Sequence[int]) -> list[Film]:
    """The id of a merged film stands for the film that stayed."""
    stayed = dict(MergedFilm.objects.filter(pk__in=film_ids).values_list("pk", "film"))
    current = [stayed.get(film_id, film_id) for film_id in film_ids]
    films = Film.objects.visible_to(request.user).in_bulk(current)
    if unknown := [film_id for film_id in current if film_id not in films]:
        raise ApiError(Code.NOT_FOUND, _("There is no film with the id %(id)d.") % {"id": unknown[0]})
    return [films[film_id] for film_id in current]
