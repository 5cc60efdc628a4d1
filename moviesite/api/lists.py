"""Lists: reading them, and editing one's own and those that are shared."""

import datetime
from typing import Annotated, Literal

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Path, Query, Router, Status
from pydantic import BaseModel, ConfigDict, Field, StrictBool

from moviesite.accounts import usernames
from moviesite.accounts.models import Member
from moviesite.api.access import TOKEN_OPTIONAL, TokenRequest, token_needed
from moviesite.api.errors import ApiError, Code, replies
from moviesite.api.fields import Absent, Id, text
from moviesite.api.paging import Page, Window
from moviesite.api.shapes import FilmBrief, MemberBrief, briefs_by_id, find_films
from moviesite.api.writing import REFUSALS, all_or_nothing, created, no_content
from moviesite.ratings import lists, shared_lists
from moviesite.ratings.models import FilmList, ListEntry
from moviesite.web.forms import with_plain_line_breaks

router = Router(tags=["lists"])

ListName = Annotated[str, text(200, min_length=1)]
LongText = Annotated[str, text(10_000)]
Username = Annotated[str, text(usernames.MAX_LENGTH, min_length=1)]


class ListBrief(BaseModel):
    id: int
    name: str
    description: str
    owner: MemberBrief
    private: bool
    everyone_edits: bool
    pinned: bool
    size: int
    updated: datetime.datetime
    url: str


class ListDetail(ListBrief):
    editors: list[MemberBrief]
    may_edit: bool = Field(description="Whether you may add films.")


class ListedFilm(BaseModel):
    position: int = Field(description="From 1.")
    film: FilmBrief
    note: str
    added_by: MemberBrief | None = Field(description="Null if they have left, or are hidden from you.")


class ListFilters(Window):
    member: Username | Absent = Field(None, description="Only this member's lists.")
    only: Literal["editable", "pinned"] | Absent = Field(None, description="`editable` needs a token.")


class NewList(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"name": "Spring season"}]})

    name: ListName
    description: LongText = ""
    private: StrictBool = Field(default_factory=bool, description="Left out, your default privacy.")


class ListChanges(BaseModel):
    """A field that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    name: ListName = Field(default_factory=str)
    description: LongText = Field(default_factory=str)
    private: StrictBool = Field(default_factory=bool)
    everyone_edits: StrictBool = Field(default_factory=bool)


class EntryChanges(BaseModel):
    """A field that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    note: LongText = Field(default_factory=str)
    position: int = Field(
        default_factory=int, ge=1, le=lists.MAX_FILMS, description="Left out of a new entry, the end."
    )


def find_list(among: QuerySet[FilmList], list_id: int) -> FilmList:
    if (film_list := among.select_related("member").filter(pk=list_id).first()) is None:
        raise ApiError(Code.NOT_FOUND, _("There is no such list, or it is not yours to change."))
    return film_list


def briefs(request: HttpRequest, film_lists: list[FilmList]) -> list[ListBrief]:
    return [
        ListBrief(
            id=film_list.pk,
            name=film_list.name,
            description=film_list.description,
            owner=MemberBrief.of(request, film_list.member),
            private=film_list.private,
            everyone_edits=film_list.everyone_edits,
            pinned=film_list.pinned is not None,
            size=size,
            updated=film_list.updated,
            url=request.build_absolute_uri(film_list.get_absolute_url()),
        )
        for film_list, size, _first_films in lists.summaries(film_lists)
    ]


def detail(request: HttpRequest, film_list: FilmList) -> ListDetail:
    editors = [MemberBrief.of(request, editor) for editor in shared_lists.editors_of(film_list, request.user)]
    may_edit = shared_lists.may_edit(film_list, request.user)
    return ListDetail(**dict(briefs(request, [film_list])[0]), editors=editors, may_edit=may_edit)


def listed_films(request: HttpRequest, film_list: FilmList, entries: list[ListEntry], first: int) -> list[ListedFilm]:
    films = briefs_by_id(request, [entry.film_id for entry in entries])
    credits = shared_lists.credits(film_list.entries.filter(film__in=films), request.user)
    return [
        ListedFilm(
            position=position,
            film=films[entry.film_id],
            note=credit.note,
            added_by=MemberBrief.of(request, credit.added_by) if credit.added_by else None,
        )
        for position, entry in enumerate(entries, first)
        if (credit := credits.get(entry.film_id))
    ]


@router.get(
    "/lists",
    response=replies(Page[ListBrief], 422),
    operation_id="list_lists",
    summary="Lists, pinned ones first and then the last changed",
    auth=None,
    openapi_extra=TOKEN_OPTIONAL,
)
def list_lists(request: HttpRequest, filters: Query[ListFilters]) -> Page[ListBrief]:
    found = FilmList.objects.visible_to(request.user)
    if filters.only == "editable":
        if not request.user.is_authenticated:
            raise token_needed()
        found = FilmList.objects.editable_by(request.user)
    elif filters.only == "pinned":
        found = found.filter(pinned__isnull=False)
    if filters.member:
        found = found.filter(member__in=Member.objects.named_like(filters.member))
    return filters.page(request, found.pinned_first().select_related("member"), lambda rows: briefs(request, rows))


@router.post("/lists", response=created(ListDetail, *REFUSALS), operation_id="create_list", summary="Make a list")
def create_list(request: TokenRequest, body: NewList) -> Status[ListDetail]:
    with all_or_nothing():
        return Status(201, detail(request, lists.create_list(request.user, **body.model_dump(exclude_unset=True))))


@router.get(
    "/lists/{list_id}",
    response=replies(ListDetail, 404, 422),
    operation_id="read_list",
    summary="A list and its editors",
    auth=None,
    openapi_extra=TOKEN_OPTIONAL,
)
def read_list(request: HttpRequest, list_id: Path[Id]) -> ListDetail:
    return detail(request, find_list(FilmList.objects.visible_to(request.user), list_id))


@router.patch(
    "/lists/{list_id}", response=replies(ListDetail, *REFUSALS), operation_id="change_list", summary="Change your list"
)
def change_list(request: TokenRequest, list_id: Path[Id], body: ListChanges) -> ListDetail:
    with all_or_nothing():
        film_list = find_list(request.user.lists.all(), list_id)
        lists.change_list(film_list, **body.model_dump(exclude_unset=True))
        return detail(request, film_list)


@router.delete(
    "/lists/{list_id}", response=no_content(*REFUSALS), operation_id="delete_list", summary="Delete your list"
)
def delete_list(request: TokenRequest, list_id: Path[Id]) -> Status[None]:
    """There is no undo here, so it is refused while the list holds films from other members."""
    with all_or_nothing():
        film_list = find_list(request.user.lists.all(), list_id)
        if film_list.entries.contributed().exists():
            raise ApiError(Code.CONFLICT, _("Other members have added films to this list. Delete it on its page."))
        film_list.delete()
    return Status(204, None)


@router.get(
    "/lists/{list_id}/films",
    response=replies(Page[ListedFilm], 404, 422),
    operation_id="list_entries",
    summary="A list's films, in order",
    auth=None,
    openapi_extra=TOKEN_OPTIONAL,
)
def list_entries(request: HttpRequest, list_id: Path[Id], window: Query[Window]) -> Page[ListedFilm]:
    film_list = find_list(FilmList.objects.visible_to(request.user), list_id)
    entries = lists.entries_seen(film_list, request.user.pk)
    return window.page(request, entries, lambda rows: listed_films(request, film_list, rows, window.offset + 1))


@router.patch(
    "/lists/{list_id}/films/{film_id}",
    response=replies(ListedFilm, *REFUSALS) | {201: ListedFilm},
    operation_id="save_entry",
    summary="Add a film to a list, move it, or change its note",
)
def save_entry(request: TokenRequest, list_id: Path[Id], film_id: Path[Id], body: EntryChanges) -> Status[ListedFilm]:
    """Only the member who added a film changes its note."""
    member = request.user
    with all_or_nothing():
        film_list, [film] = find_list(FilmList.objects.editable_by(member), list_id), find_films(request, [film_id])
        before = film_list.entries.filter(film=film).first()
        lists.add_film(film_list, film, by=member)
        if "note" in body.model_fields_set:
            note = with_plain_line_breaks(body.note)
            lists.set_note(film_list, film, note, shown=before.note if before else "", by=member)
        if body.position:
            lists.move_film(film_list, film, body.position, by=member)
        entry = lists.seen_entry(film_list, film, member)
        return Status(
            200 if before else 201, listed_films(request, film_list, [entry], lists.place_of(entry, member))[0]
        )


@router.delete(
    "/lists/{list_id}/films/{film_id}",
    response=no_content(*REFUSALS),
    operation_id="remove_entry",
    summary="Take a film and its note out of a list",
)
def remove_entry(request: TokenRequest, list_id: Path[Id], film_id: Path[Id]) -> Status[None]:
    """The list's owner removes any film, and an editor those that they added."""
    member = request.user
    with all_or_nothing():
        film_list, [film] = find_list(FilmList.objects.editable_by(member), list_id), find_films(request, [film_id])
        if not film_list.entries.filter(film=film).exists():
            raise ApiError(Code.NOT_FOUND, str(lists.not_in_list(film)))
        lists.remove_film(film_list, film, by=member)
    return Status(204, None)


@router.put(
    "/lists/{list_id}/editors/{username}",
    response=replies(ListDetail, *REFUSALS),
    operation_id="add_editor",
    summary="Name an editor of your list",
)
def add_editor(request: TokenRequest, list_id: Path[Id], username: Path[Username]) -> ListDetail:
    with all_or_nothing():
        film_list = find_list(request.user.lists.all(), list_id)
        shared_lists.add_editor(film_list, username)
        return detail(request, film_list)


@router.delete(
    "/lists/{list_id}/editors/{username}",
    response=no_content(*REFUSALS),
    operation_id="remove_editor",
    summary="Remove an editor of your list, or yourself from another's",
)
def remove_editor(request: TokenRequest, list_id: Path[Id], username: Path[Username]) -> Status[None]:
    member = request.user
    with all_or_nothing():
        editor = shared_lists.member_called(username, Member.objects.visible_to(member))
        among = FilmList.objects.visible_to(member) if editor == member else member.lists.all()
        shared_lists.remove_editor(find_list(among, list_id), editor.pk)
    return Status(204, None)
