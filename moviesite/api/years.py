"""A year in review, of one member or of the whole club."""

from functools import partial
from typing import Any

from django.utils.translation import gettext as _
from ninja import Router
from pydantic import BaseModel, Field

from moviesite.accounts.requests import SiteRequest
from moviesite.api.access import TOKEN_OPTIONAL
from moviesite.api.errors import ApiError, Code, replies
from moviesite.api.members import find_member
from moviesite.api.shapes import FilmBrief, MemberBrief, Name, briefs_by_id
from moviesite.ratings.years.club import club_year
from moviesite.ratings.years.member import member_year
from moviesite.ratings.years.review import YearReview, can_be_reviewed
from moviesite.web.turns import turn

router = Router(tags=["members"], auth=None)
get = partial(router.get, openapi_extra=TOKEN_OPTIONAL)


class FilmOfTheYear(BaseModel):
    film: FilmBrief
    watchers: int
    ratings: int
    stars: float | None = Field(description="The mean of those ratings.")
    lowest: float | None
    highest: float | None


class WatchedName(Name):
    watched: int


class Year(BaseModel):
    year: int
    films: int
    entries: int = Field(description="Viewings, and watched films that have none, on the day that they were marked.")
    only_marked: int = Field(description="The entries that are not viewings.")
    minutes: int
    untimed: int = Field(description="The entries whose running time is unknown.")
    ratings: int
    mean_stars: float | None
    months: list[int] = Field(description="Entries in each month, from January.")
    labels: dict[str, list[WatchedName]] = Field(description="Top directors, cast, genres, themes and countries.")
    shelves: dict[str, list[FilmOfTheYear]] = Field(
        description="best, best_new; a member's liked_more, liked_less; the club's most_watched, most_divisive."
    )
    oldest: FilmBrief | None
    longest: FilmBrief | None


class ClosestMatch(BaseModel):
    member: MemberBrief
    shared: int
    stars_apart: float


class MembersYear(Year):
    closest_match: ClosestMatch | None


class KeenMember(BaseModel):
    member: MemberBrief
    films: int


class ClubsYear(Year):
    members: int
    keenest: list[KeenMember]


def checked(year: int) -> int:
    if not can_be_reviewed(year):
        raise ApiError(Code.NOT_FOUND, _("There is no review of that year."))
    return year


def fields_of(request: SiteRequest, review: YearReview) -> dict[str, Any]:
    films = briefs_by_id(request, review.film_ids)
    return vars(review) | {
        "labels": {
            relation: [WatchedName(id=named.pk, name=str(named), watched=watched) for named, watched in labels]
            for relation, labels in review.labels.items()
        },
        "shelves": {
            name: [pick._asdict() | {"film": films[pick.film.pk]} for pick in picks if pick.film.pk in films]
            for name, picks in review.shelves.items()
        },
        "oldest": review.oldest and films.get(review.oldest.pk),
        "longest": review.longest and films.get(review.longest.pk),
    }


@get("/years/{year}", response=replies(ClubsYear, 404, 422), operation_id="review_club_year", summary="The club's year")
def review_club_year(request: SiteRequest, year: int) -> ClubsYear:
    with turn(request):
        review, members, watchers = club_year(checked(year), request.user)
    keenest = [KeenMember(member=MemberBrief.of(request, member), films=films) for member, films in watchers]
    return ClubsYear(**fields_of(request, review), members=members, keenest=keenest)


@get(
    "/members/{username}/years/{year}",
    response=replies(MembersYear, 404, 422),
    operation_id="review_member_year",
    summary="A member's year",
)
def review_member_year(request: SiteRequest, username: str, year: int) -> MembersYear:
    """Your own includes your private marks."""
    with turn(request):
        review, _site_scores, kindred = member_year(find_member(request, username), checked(year), request.user)
    closest = None
    if kindred:
        other = MemberBrief.of(request, kindred.member)
        closest = ClosestMatch(member=other, shared=kindred.shared, stars_apart=kindred.stars_apart)
    return MembersYear(**fields_of(request, review), closest_match=closest)
