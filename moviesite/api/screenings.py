"""The club's screenings: proposing, answering, voting, and logging the viewing."""

import datetime
from typing import Annotated, Any, Literal, Self

from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from ninja import Path, Query, Router, Status
from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field, StrictBool

from moviesite.api.access import TOKEN_OPTIONAL, TokenRequest
from moviesite.api.errors import ApiError, Code, replies
from moviesite.api.fields import Id, WrittenId, text, written_number
from moviesite.api.paging import Page, Window
from moviesite.api.shapes import FilmBrief, MemberBrief, briefs_by_id, find_films
from moviesite.api.writing import REFUSALS, all_or_nothing, created
from moviesite.screenings import attending, planning, voting
from moviesite.screenings.models import MOST_PLACES, Answer, Screening
from moviesite.screenings.reading import Evening, evenings, find_evening, programme, screenings_for

router = Router(tags=["screenings"])

MEMBERS_ONLY = "Empty without a token."


def written_time(value: Any) -> datetime.datetime:
    """Left to itself, pydantic takes a number for a timestamp."""
    if not isinstance(value, str) or "T" not in value.upper():
        raise ValueError("write a time as in 2030-05-17T19:30:00+08:00")
    return datetime.datetime.fromisoformat(value.upper())


def column_text(name: str) -> Any:
    return text(Screening._meta.get_field(name).max_length, default_factory=str)  # type: ignore[union-attr, arg-type]


Time = Annotated[AwareDatetime, BeforeValidator(written_time)]
Limit = Annotated[int, Field(ge=1, le=MOST_PLACES), BeforeValidator(written_number)]


class ScreeningChanges(BaseModel):
    """A field that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    starts: Time = Field(default_factory=timezone.now)
    zone: str = column_text("zone")
    place: str = column_text("place")
    link: str = column_text("link")
    limit: Limit | None = Field(None, description="Null for no limit.")
    name: str = column_text("name")
    description: str = column_text("description")
    film: WrittenId | None = Field(None, description="A film's id, or null for a vote.")
    vote_closes: Time | None = Field(None, description="Null for the default, which is usually a day before.")
    library_only: StrictBool = Field(default_factory=bool, description="Of the site's nominations.")

    def details(self, request: HttpRequest) -> dict[str, Any]:
        given = self.model_dump(exclude_unset=True)
        return given | {"film": find_films(request, [self.film])[0]} if self.film else given


class NewScreening(ScreeningChanges):
    """It needs a `place` or a `link`. Left out, `zone` is the member's or else the site's."""

    starts: Time


class NewAnswer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    coming: StrictBool


class ScreeningChoice(Window):
    when: Literal["coming", "past"] = "coming"


class ScreeningBrief(BaseModel):
    id: int
    title: str
    name: str
    description: str = Field(description=MEMBERS_ONLY)
    starts: datetime.datetime = Field(description="With the offset of `zone`.")
    zone: str
    place: str = Field(description=MEMBERS_ONLY)
    link: str = Field(description=MEMBERS_ONLY)
    host: MemberBrief | None = Field(description="Null without a token, or once the host has left.")
    film: FilmBrief | None
    cancelled: bool
    vote_open: bool
    vote_closes: datetime.datetime | None
    library_only: bool
    limit: int | None
    coming_count: int
    waiting_count: int
    answer: Answer | None = Field(description="That of the token's member.")
    stars: float | None = Field(description="The mean of the public ratings of those who came.")
    predicted: float | None = Field(description="What was predicted for the same people, before it started.")
    url: str

    @classmethod
    def of(cls, request: HttpRequest, evening: Evening, films: dict[int, FilmBrief], **more: Any) -> Self:
        screening = evening.screening
        return cls(
            id=screening.pk,
            title=str(screening),
            name=screening.name,
            description=evening.description,
            starts=screening.local_start,
            zone=screening.zone,
            place=evening.place,
            link=evening.link,
            host=MemberBrief.of(request, evening.host) if evening.host else None,
            film=films.get(screening.shown_film.pk) if screening.shown_film else None,
            cancelled=screening.cancelled,
            vote_open=screening.is_vote_open,
            vote_closes=screening.vote_closes,
            library_only=screening.library_only,
            limit=screening.limit,
            coming_count=evening.coming_count,
            waiting_count=evening.waiting_count,
            answer=Answer(evening.own_answer) if evening.own_answer else None,
            stars=evening.mean_stars,
            predicted=evening.predicted_stars,
            url=request.build_absolute_uri(screening.get_absolute_url()),
            **more,
        )


class NominatedFilm(BaseModel):
    film: FilmBrief
    by_site: bool
    member: MemberBrief | None
    reason: str = Field(description="Empty without a token, and once the vote is closed.")
    predicted: float | None = Field(description="The mean for those who are coming, while there is a `reason`.")
    votes: int
    approved: bool = Field(description="By the token's member.")


class RoomRating(BaseModel):
    member: MemberBrief
    stars: float
    predicted: float | None


class RoomReview(BaseModel):
    id: int
    member: MemberBrief
    text: str
    spoiler: bool


class ScreeningDetail(ScreeningBrief):
    coming: list[MemberBrief] = Field(description=MEMBERS_ONLY)
    waiting: list[MemberBrief] = Field(description=MEMBERS_ONLY)
    nominations: list[NominatedFilm] = Field(description="The leader first.")
    ratings: list[RoomRating] = Field(description=MEMBERS_ONLY)
    reviews: list[RoomReview] = Field(description=MEMBERS_ONLY)


CREATED = created(ScreeningDetail, *REFUSALS)
CHANGED = replies(ScreeningDetail, *REFUSALS)


def no_such_screening() -> ApiError:
    return ApiError(Code.NOT_FOUND, _("There is no such screening."))


def existing_screening(request: HttpRequest, screening_id: int) -> Screening:
    if (screening := screenings_for(request.user).filter(pk=screening_id).first()) is None:
        raise no_such_screening()
    return screening


def film_ids_of(shown: list[Evening]) -> list[int]:
    return [evening.screening.film_id for evening in shown if evening.screening.film_id]


def in_detail(request: HttpRequest, screening_id: int) -> ScreeningDetail:
    if (evening := find_evening(request.user, screening_id)) is None:
        raise no_such_screening()
    films = briefs_by_id(request, film_ids_of([evening]) + [line.nomination.film_id for line in evening.ballot])
    nominations = [
        NominatedFilm(
            film=films[line.nomination.film_id],
            by_site=line.nomination.by_site,
            member=MemberBrief.of(request, line.nominator) if line.nominator else None,
            reason=line.reason,
            predicted=line.predicted_stars,
            votes=line.votes,
            approved=line.is_approved,
        )
        for line in evening.ballot
        if line.nomination.film_id in films
    ]
    return ScreeningDetail.of(
        request,
        evening,
        films,
        coming=[MemberBrief.of(request, member) for member in evening.coming],
        waiting=[MemberBrief.of(request, member) for member in evening.waiting],
        nominations=nominations,
        ratings=[
            RoomRating(member=MemberBrief.of(request, one.member), stars=one.stars, predicted=one.predicted_stars)
            for one in evening.ratings
        ],
        reviews=[
            RoomReview(id=one.pk, member=MemberBrief.of(request, one.member), text=one.text, spoiler=one.spoiler)
            for one in evening.reviews
        ],
    )


@router.get(
    "/screenings",
    response=replies(Page[ScreeningBrief], 422),
    auth=None,
    openapi_extra=TOKEN_OPTIONAL,
    operation_id="list_screenings",
    summary="Coming screenings, or the archive",
)
def list_screenings(request: HttpRequest, asked: Query[ScreeningChoice]) -> Page[ScreeningBrief]:
    def show(screenings: list[Screening]) -> list[ScreeningBrief]:
        shown = evenings(request.user, screenings)
        films = briefs_by_id(request, film_ids_of(shown))
        return [ScreeningBrief.of(request, evening, films) for evening in shown]

    return asked.page(request, programme(request.user, past=asked.when == "past"), show)


@router.post("/screenings", response=CREATED, operation_id="propose_screening", summary="Propose a screening")
def propose_screening(request: TokenRequest, body: NewScreening) -> Status[ScreeningDetail]:
    details = {"zone": timezone.get_current_timezone_name()} | body.details(request)
    with all_or_nothing():
        screening = planning.propose(request.user, **details)
    return Status(201, in_detail(request, screening.pk))


@router.get(
    "/screenings/{screening_id}",
    response=replies(ScreeningDetail, 404, 422),
    auth=None,
    openapi_extra=TOKEN_OPTIONAL,
    operation_id="read_screening",
    summary="One screening",
)
def read_screening(request: HttpRequest, screening_id: Path[Id]) -> ScreeningDetail:
    return in_detail(request, screening_id)


@router.patch("/screenings/{screening_id}", response=CHANGED, operation_id="change_screening", summary="Change it")
def change_screening(request: TokenRequest, screening_id: Path[Id], body: ScreeningChanges) -> ScreeningDetail:
    """For its host or an admin. Naming a `film` ends the vote."""
    with all_or_nothing():
        planning.change(request.user, existing_screening(request, screening_id), **body.details(request))
    return in_detail(request, screening_id)


@router.post(
    "/screenings/{screening_id}/cancel", response=CHANGED, operation_id="cancel_screening", summary="Cancel it"
)
def cancel_screening(request: TokenRequest, screening_id: Path[Id]) -> ScreeningDetail:
    """For its host or an admin."""
    with all_or_nothing():
        planning.cancel(request.user, existing_screening(request, screening_id))
    return in_detail(request, screening_id)


@router.post(
    "/screenings/{screening_id}/repeat", response=CREATED, operation_id="repeat_screening", summary="Repeat next week"
)
def repeat_screening(request: TokenRequest, screening_id: Path[Id]) -> Status[ScreeningDetail]:
    """The token's member hosts the copy, whose film is put to a vote."""
    with all_or_nothing():
        copy = planning.propose(request.user, **planning.next_weeks_details(existing_screening(request, screening_id)))
    return Status(201, in_detail(request, copy.pk))


@router.put(
    "/screenings/{screening_id}/answer",
    response=CHANGED,
    operation_id="answer_screening",
    summary="Say whether you are coming",
)
def answer_screening(request: TokenRequest, screening_id: Path[Id], body: NewAnswer) -> ScreeningDetail:
    """If it is full, the reply's `answer` is `waiting`."""
    with all_or_nothing():
        attending.answer(request.user, existing_screening(request, screening_id), coming=body.coming)
    return in_detail(request, screening_id)


@router.put(
    "/screenings/{screening_id}/votes/{film_id}",
    response=CHANGED,
    operation_id="approve_film",
    summary="Approve a film",
)
def approve_film(request: TokenRequest, screening_id: Path[Id], film_id: Path[Id]) -> ScreeningDetail:
    """A film that is not in the vote becomes your nomination."""
    with all_or_nothing():
        voting.approve(request.user, existing_screening(request, screening_id), *find_films(request, [film_id]))
    return in_detail(request, screening_id)


@router.delete(
    "/screenings/{screening_id}/votes/{film_id}",
    response=CHANGED,
    operation_id="withdraw_approval",
    summary="Withdraw your approval",
)
def withdraw_approval(request: TokenRequest, screening_id: Path[Id], film_id: Path[Id]) -> ScreeningDetail:
    with all_or_nothing():
        voting.withdraw_approval(
            request.user, existing_screening(request, screening_id), *find_films(request, [film_id])
        )
    return in_detail(request, screening_id)


@router.post(
    "/screenings/{screening_id}/close-vote", response=CHANGED, operation_id="close_vote", summary="Close the vote"
)
def close_vote(request: TokenRequest, screening_id: Path[Id]) -> ScreeningDetail:
    """For its host or an admin."""
    with all_or_nothing():
        voting.close_vote(request.user, existing_screening(request, screening_id))
    return in_detail(request, screening_id)


@router.put(
    "/screenings/{screening_id}/viewing", response=CHANGED, operation_id="log_screening", summary="Log your viewing"
)
def log_screening(request: TokenRequest, screening_id: Path[Id]) -> ScreeningDetail:
    """It also counts you among those who came. Give stars through your mark of the film."""
    with all_or_nothing():
        attending.log_viewing(request.user, existing_screening(request, screening_id))
    return in_detail(request, screening_id)
