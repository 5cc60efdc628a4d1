"""The club's members, what they did lately, and the picture and favourites of one's own page."""

import base64
import datetime
from functools import partial
from io import BytesIO
from typing import Annotated, Literal

from django.utils.translation import gettext as _
from ninja import Path, Query, Router, Status
from pydantic import BaseModel, ConfigDict, Field

from moviesite.accounts import avatars, usernames
from moviesite.accounts.models import Member
from moviesite.accounts.requests import SiteRequest
from moviesite.accounts.services import find_members
from moviesite.api.access import TOKEN_OPTIONAL, TokenRequest
from moviesite.api.errors import ApiError, Code, replies
from moviesite.api.fields import Id, WrittenId, text
from moviesite.api.paging import Page, Window
from moviesite.api.shapes import FilmBrief, MemberBrief, briefs_by_id, find_films
from moviesite.api.writing import all_or_nothing, conflicts_refused, no_content
from moviesite.ratings import favourites, feed
from moviesite.ratings.models import MAX_FAVOURITES, Mark
from moviesite.ratings.wishers import wishers_of
from moviesite.web.limits import count_upload
from moviesite.web.turns import turn
from recommender.services.people import cards_by_member
from recommender.services.users import user_context

MARKS_EACH = 5
REFUSALS = (400, 403, 409, 413, 422, 429)

router = Router(tags=["members"])
open_get = partial(router.get, auth=None, openapi_extra=TOKEN_OPTIONAL)


class Roster(Window):
    q: Annotated[str, text(usernames.MAX_LENGTH)] = Field("", description="A part of a name or a username.")


class Profile(MemberBrief):
    bio: str
    favourites: list[FilmBrief]
    match_percent: int | None = Field(description="With the token's member, or null with nothing to judge by.")
    shared: int | None = Field(description="Films that both have rated, or null for someone who is not matched.")


class Whose(Window):
    of: Literal["club", "friends"] = "club"


class SeenMark(BaseModel):
    film: FilmBrief
    status: Mark.Status
    stars: float | None


class Activity(BaseModel):
    member: MemberBrief
    when: datetime.datetime
    imported: bool = Field(description="All that the member ever imported, rather than one day's marks.")
    count: int
    marks: list[SeenMark] = Field(description=f"Up to {MARKS_EACH} of them.")


class Favourites(BaseModel):
    model_config = ConfigDict(extra="forbid")

    films: list[WrittenId] = Field(max_length=MAX_FAVOURITES, description="Ids, in order.")


class NewAvatar(BaseModel):
    model_config = ConfigDict(extra="forbid")

    image: str = Field(description="A JPEG, PNG, WebP, AVIF, GIF, BMP or TIFF file, in Base64.")


def find_member(request: SiteRequest, username: str) -> Member:
    member = Member.objects.visible_to(request.user).filter(username=username).first()
    if member is None:
        raise ApiError(Code.NOT_FOUND, _("There is no member called “%(name)s”.") % {"name": username})
    return member


def profiles(request: SiteRequest | TokenRequest, members: list[Member]) -> list[Profile]:
    viewer = request.user
    chosen = favourites.favourites_by_member(members, viewer)
    films = briefs_by_id(request, {film.pk for theirs in chosen.values() for film in theirs})
    cards = cards_by_member(user_context(viewer), members) if viewer.is_authenticated else {}
    return [
        Profile(
            **dict(MemberBrief.of(request, member)),
            bio=member.bio,
            favourites=[films[film.pk] for film in chosen[member.pk] if film.pk in films],
            match_percent=cards[member.pk].percent if member.pk in cards else None,
            shared=cards[member.pk].shared if member.pk in cards else None,
        )
        for member in members
    ]


@open_get("/members", response=replies(Page[Profile], 422), operation_id="list_members", summary="The members")
def list_members(request: SiteRequest, asked: Query[Roster]) -> Page[Profile]:
    return asked.page(request, find_members(request.user, asked.q), partial(profiles, request))


@open_get("/members/{username}", response=replies(Profile, 404), operation_id="read_member", summary="One member")
def read_member(request: SiteRequest, username: str) -> Profile:
    return profiles(request, [find_member(request, username)])[0]


@open_get(
    "/films/{film_id}/wishers",
    response=replies(Page[MemberBrief], 404, 422),
    operation_id="list_wishers",
    summary="Who wants to see a film",
)
def list_wishers(request: SiteRequest, film_id: Path[Id], asked: Query[Window]) -> Page[MemberBrief]:
    [film] = find_films(request, [film_id])
    return asked.page(request, wishers_of(film, request.user), partial(map, partial(MemberBrief.of, request)))


@router.get(
    "/activity", response=replies(Page[Activity], 422), operation_id="list_activity", summary="What others have marked"
)
def list_activity(request: TokenRequest, asked: Query[Whose]) -> Page[Activity]:
    """The newest first. A member takes one entry a day, and one for all that they ever imported."""
    read = feed.club_feed if asked.of == "club" else feed.feed_of

    def show(entries: list[feed.Entry]) -> list[Activity]:
        shown = feed.marks_of(entries, each=MARKS_EACH)
        films = briefs_by_id(request, {mark.film_id for marks in shown.values() for mark in marks})
        return [
            Activity(
                member=MemberBrief.of(request, marks[0].member),
                when=entry.when,
                imported=entry.is_import,
                count=entry.count,
                marks=[
                    SeenMark(
                        film=films[mark.film_id], status=Mark.Status(mark.status), stars=mark.score and mark.score / 2
                    )
                    for mark in marks
                    if mark.film_id in films
                ],
            )
            for entry, marks in shown.items()
        ]

    return asked.page(request, read(request.user, min(asked.reach, feed.MOST_ENTRIES)), show)


@router.put(
    "/me/favourites",
    response=replies(Profile, 404, *REFUSALS),
    operation_id="set_favourites",
    summary="Replace your favourite films",
)
def set_favourites(request: TokenRequest, body: Favourites) -> Profile:
    with all_or_nothing():
        favourites.set_favourites(request.user, find_films(request, body.films))
    return profiles(request, [request.user])[0]


@router.put(
    "/me/avatar", response=replies(MemberBrief, *REFUSALS), operation_id="set_avatar", summary="Set your picture"
)
def set_avatar(request: TokenRequest, body: NewAvatar) -> MemberBrief:
    try:
        content = base64.b64decode(body.image)
    except ValueError as error:
        raise ApiError(Code.CONFLICT, _("The image is not in Base64.")) from error
    with conflicts_refused(), turn(request):
        count_upload(request.user.pk)
        avatars.set_avatar(request.user, BytesIO(content))
    return MemberBrief.of(request, request.user)


@router.delete(
    "/me/avatar",
    response=no_content(403, 429),
    operation_id="remove_avatar",
    summary="Remove your picture",
)
def remove_avatar(request: TokenRequest) -> Status[None]:
    avatars.remove_avatar(request.user)
    return Status(204, None)
