"""Replies and notifications."""

import datetime
from typing import Annotated, Literal

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Path, Query, Router, Status
from pydantic import BaseModel, ConfigDict, Field, StrictBool

from moviesite.accounts.models import blocked_around
from moviesite.api.access import TOKEN_OPTIONAL, TokenRequest
from moviesite.api.errors import ApiError, Code, replies
from moviesite.api.fields import Id, text
from moviesite.api.paging import MAX_LIMIT, Page, Window
from moviesite.api.shapes import MemberBrief
from moviesite.api.writing import REFUSALS, all_or_nothing, created, no_content
from moviesite.conversation import notifications
from moviesite.conversation.models import (
    MAX_REPLY_LENGTH,
    Notification,
    NotificationKind,
    Preferences,
    Reply,
    ReplyQuerySet,
    Subject,
    kind_of,
    subjects_visible_to,
)
from moviesite.conversation.preferences import change_preferences, switches_of
from moviesite.conversation.replies import add_reply, edit_reply, html_of, replies_on
from moviesite.conversation.wording import describe

router = Router(tags=["conversation"])

Text = Annotated[str, text(MAX_REPLY_LENGTH, min_length=1)]


class About(BaseModel):
    subject: Literal["review", "list", "screening"]
    subject_id: Id


class ReplyChoice(About, Window):
    pass


class ReplyChanges(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: Text


class NewReply(About, ReplyChanges):
    answering: Id | None = Field(None, description="The id of another reply on the same subject.")


class ShownReply(BaseModel):
    id: int
    member: MemberBrief
    parent: int | None = Field(description="The reply that began the thread, which may have been deleted.")
    text: str = Field(description="As typed, with its spoilers.")
    html: str
    created: datetime.datetime
    edited: datetime.datetime | None
    url: str

    @classmethod
    def list_of(cls, request: HttpRequest, found: list[Reply]) -> list["ShownReply"]:
        blocked = blocked_around(request.user)
        return [
            cls(
                id=reply.pk,
                member=MemberBrief.of(request, reply.member),
                parent=reply.parent_id,
                text=reply.text,
                html=html_of(reply, blocked),
                created=reply.created,
                edited=reply.edited,
                url=request.build_absolute_uri(reply.get_absolute_url()),
            )
            for reply in found
        ]


class ShownNotification(BaseModel):
    id: int
    kind: NotificationKind
    text: str
    detail: str = Field(description="The start of a reply without its spoilers, a screening's time, or your notes.")
    actor: MemberBrief | None = Field(description="Who replied or followed. A useful vote is anonymous.")
    about: About | None = Field(description="Null for a follow or a deleted list.")
    reply: int | None
    read: bool
    created: datetime.datetime
    url: str

    @classmethod
    def of(cls, request: HttpRequest, one: Notification) -> "ShownNotification":
        item, subject = describe(one), one.reply.subject if one.reply else one.review or one.screening
        return cls(
            id=one.pk,
            kind=NotificationKind(one.kind),
            text=item.title,
            detail=item.detail,
            actor=MemberBrief.of(request, one.shown_actor) if one.shown_actor else None,
            about=About.model_validate({"subject": kind_of(subject), "subject_id": subject.pk}) if subject else None,
            reply=one.reply_id,
            read=one.is_read,
            created=one.created,
            url=request.build_absolute_uri(item.path),
        )


class NotificationPage(Page[ShownNotification]):
    unread: int


class Read(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ids: list[Id] | None = Field(None, max_length=MAX_LIMIT, description="Leave it out for all.")


class Switches(BaseModel):
    """In a change, a field that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    reply: StrictBool = Field(default_factory=bool)
    mention: StrictBool = Field(default_factory=bool)
    follow: StrictBool = Field(default_factory=bool)
    vote: StrictBool = Field(default_factory=bool)
    screening: StrictBool = Field(default_factory=bool)
    shared: StrictBool = Field(default_factory=bool)
    digest: StrictBool = Field(default_factory=bool, description="The weekly e-mail. It needs a confirmed address.")

    @classmethod
    def of(cls, preferences: Preferences) -> "Switches":
        return cls(**switches_of(preferences))


def existing_subject(request: HttpRequest, about: About) -> Subject:
    subject: Subject | None = subjects_visible_to(request.user)[about.subject].filter(pk=about.subject_id).first()
    if subject is None:
        raise ApiError(Code.NOT_FOUND, _("There is no such review, list or screening."))
    return subject


def existing_reply(among: ReplyQuerySet, reply_id: int) -> Reply:
    if (reply := among.filter(pk=reply_id).first()) is None:
        raise ApiError(Code.NOT_FOUND, _("There is no such reply."))
    return reply


@router.get(
    "/replies",
    response=replies(Page[ShownReply], 404, 422),
    operation_id="list_replies",
    summary="The replies on a review, list or screening",
    auth=None,
    openapi_extra=TOKEN_OPTIONAL,
)
def list_replies(request: HttpRequest, asked: Query[ReplyChoice]) -> Page[ShownReply]:
    """Oldest thread first, each followed by its answers."""
    found = replies_on(existing_subject(request, asked), blocked_around(request.user))
    return asked.page(request, found, lambda shown: ShownReply.list_of(request, shown))


@router.post(
    "/replies",
    response=created(ShownReply, *REFUSALS),
    operation_id="add_reply",
    summary="Write a reply",
)
def write_reply(request: TokenRequest, body: NewReply) -> Status[ShownReply]:
    with all_or_nothing():
        subject = existing_subject(request, body)
        others = replies_on(subject, blocked_around(request.user))
        answering = existing_reply(others, body.answering) if body.answering else None
        reply = add_reply(request.user, subject, body.text, answering=answering)
    return Status(201, ShownReply.list_of(request, [reply])[0])


@router.patch(
    "/replies/{reply_id}", response=replies(ShownReply, *REFUSALS), operation_id="edit_reply", summary="Change a reply"
)
def change_reply(request: TokenRequest, reply_id: Path[Id], body: ReplyChanges) -> ShownReply:
    with all_or_nothing():
        reply = existing_reply(request.user.replies.visible_to(request.user), reply_id)
        edit_reply(reply, body.text)
    return ShownReply.list_of(request, [reply])[0]


@router.delete(
    "/replies/{reply_id}",
    response=no_content(403, 404, 422, 429),
    operation_id="delete_reply",
    summary="Delete a reply",
)
def delete_reply(request: TokenRequest, reply_id: Path[Id]) -> Status[None]:
    """Other members' answers to it stay."""
    existing_reply(request.user.replies.all(), reply_id).delete()
    return Status(204, None)


@router.get(
    "/notifications",
    response=replies(NotificationPage, 422),
    operation_id="list_notifications",
    summary="Your notifications",
)
def list_notifications(request: TokenRequest, asked: Query[Window]) -> NotificationPage:
    """Newest first. Listing them marks none as read."""

    def show(ids: list[int]) -> list[ShownNotification]:
        return [ShownNotification.of(request, one) for one in notifications.with_details(ids)]

    page = asked.page(request, notifications.notification_ids(request.user), show)
    return NotificationPage(items=page.items, next=page.next, unread=notifications.unread_count(request.user))


@router.post(
    "/notifications/read",
    response=no_content(400, 403, 413, 422, 429),
    operation_id="mark_notifications_read",
    summary="Mark notifications as read",
)
def mark_read(request: TokenRequest, body: Read) -> Status[None]:
    notifications.mark_read(request.user, body.ids)
    return Status(204, None)


@router.get(
    "/notifications/settings",
    response=replies(Switches),
    operation_id="read_notification_settings",
    summary="Which notifications you get",
)
def read_settings(request: TokenRequest) -> Switches:
    return Switches.of(Preferences.of(request.user))


@router.patch(
    "/notifications/settings",
    response=replies(Switches, *REFUSALS),
    operation_id="change_notification_settings",
    summary="Switch notifications on or off",
)
def change_settings(request: TokenRequest, body: Switches) -> Switches:
    with all_or_nothing():
        return Switches.of(change_preferences(request.user, **body.model_dump(exclude_unset=True)))
