"""Reading and writing replies. Pages, the API and the admin all come through here."""

import datetime
from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member, Viewer, blocked_around
from moviesite.conversation import formatting
from moviesite.conversation.models import (
    MAX_REPLY_LENGTH,
    NotificationKind,
    Reply,
    ReplyQuerySet,
    Subject,
    as_field,
    kind_of,
    owner_id_of,
    subjects_visible_to,
)
from moviesite.conversation.notifications import tell_of_reply
from moviesite.core.errors import InputError
from moviesite.db.prepared import Prepared
from moviesite.ratings.lists import UNDO_WITHIN
from moviesite.ratings.models import FilmList, Report, Review
from moviesite.ratings.services import current_member
from moviesite.ratings.undo import UNDO_LASTS
from moviesite.web.forms import with_plain_line_breaks

MAX_MENTIONS = 10
REPLIES_AN_HOUR = 120
MAX_REPLIES = 20_000  # of one member
EARLIER_REPLIES_TOLD = 30
SENT_TWICE_WITHIN = datetime.timedelta(minutes=2)


def replies_on(subject: Subject, blocked: Collection[int]) -> ReplyQuerySet:
    """For a reader who is known to see the subject."""
    replies = Reply.objects.filter(**as_field(subject)).published(blocked).in_reading_order()
    return replies.select_related("member").prefetch_related("mentioned")


def html_of(reply: Reply, blocked: Collection[int]) -> SafeString:
    html = formatting.as_html(reply.text, reply.mentioned.all(), blocked)
    return formatting.folded(html) if reply.spoiler else html


@Prepared
def counts_by_review(review_ids: Any, blocked: Any) -> QuerySet[Reply, Any]:
    return Reply.objects.filter(review__in=review_ids).published(blocked).values_list("review").annotate(Count("pk"))


def count_replies(viewer: Viewer, reviews: Iterable[Review]) -> None:
    """Give each review a `reply_count`."""
    if reviews := list(reviews):
        counts: dict[int, int] = dict(counts_by_review.rows([review.pk for review in reviews], blocked_around(viewer)))
        for review in reviews:
            vars(review)["reply_count"] = counts.get(review.pk, 0)


@transaction.atomic
def add_reply(member: Member, subject: Subject, text: str, *, answering: Reply | None = None) -> Reply:
    """An answer to an answer joins the same thread. Sending the same text twice gives the same reply."""
    current_member(member)
    if not subjects_visible_to(member)[kind_of(subject)].filter(pk=subject.pk).exists():
        raise InputError(_("Not saved: what you are replying to is no longer here."))
    now, text = timezone.now(), checked(member, text)
    fields = as_field(subject) | {"parent_id": answering and answering.thread, "text": text}
    if same := member.replies.filter(**fields, created__gt=now - SENT_TWICE_WITHIN).first():
        return same
    if member.replies.filter(created__gt=now - datetime.timedelta(hours=1)).count() >= REPLIES_AN_HOUR:
        message = _("You have written %(limit)d replies in an hour, which is the limit. Please try again later.")
        raise InputError(message % {"limit": REPLIES_AN_HOUR})
    if member.replies.count() >= MAX_REPLIES:
        raise InputError(_("You can keep up to %(most)s replies.") % {"most": f"{MAX_REPLIES:,}"})
    reply = member.replies.create(**fields)
    record_mentions(reply)
    tell_of_reply(reply, NotificationKind.REPLY, followers_of(reply))
    return reply


def followers_of(reply: Reply) -> set[int]:
    """The subject's owner, and those who wrote before it: in its thread if it is an answer, or else anywhere."""
    earlier = Reply.objects.filter(**as_field(reply.subject), pk__lt=reply.pk)
    earlier = earlier.in_thread(reply.parent_id) if reply.parent_id else earlier
    writers = earlier.order_by("-pk").values_list("member", flat=True)[:EARLIER_REPLIES_TOLD]
    return set(filter(None, [owner_id_of(reply.subject), *writers]))


@transaction.atomic
def edit_reply(reply: Reply, text: str) -> None:
    """Only those whom it mentions for the first time are told."""
    if (text := checked(reply.member, text)) == reply.text:
        return
    reply.text, reply.edited = text, timezone.now()
    if not Reply.objects.filter(pk=reply.pk).update(text=reply.text, edited=reply.edited):
        raise InputError(_("Not saved: this reply has been deleted."))
    record_mentions(reply)


def checked(member: Member, text: str) -> str:
    text = with_plain_line_breaks(text).strip()
    if not formatting.SPOILER_BARS.sub("", text).strip():
        raise InputError(_("Write something first."))
    if len(text) > MAX_REPLY_LENGTH:
        raise InputError(_("A reply can have up to %(limit)d characters.") % {"limit": MAX_REPLY_LENGTH})
    removed = member.reports_received.filter(subject=Report.Subject.REPLY, state=Report.State.REMOVED)
    if removed.filter(text=text).exists():
        raise InputError(_("An admin has removed this reply, so it cannot be saved again."))
    return text


def record_mentions(reply: Reply) -> None:
    mentioned = formatting.mentioned_in(reply.text)
    if len(mentioned) > MAX_MENTIONS:
        raise InputError(_("A reply can mention up to %(limit)d members.") % {"limit": MAX_MENTIONS})
    reply.mentioned.set(mentioned)
    tell_of_reply(reply, NotificationKind.MENTION, {member.pk for member in mentioned})


@transaction.atomic
def forget_orphans() -> None:
    """Delete the replies on reviews and lists that can no longer be brought back."""
    for field, model, undo_lasts in (("review", Review, UNDO_LASTS), ("film_list", FilmList, UNDO_WITHIN)):
        old = Reply.objects.filter(**{f"{field}__isnull": False}, orphaned__lt=timezone.now() - undo_lasts)
        old.filter(~Exists(model.objects.filter(pk=OuterRef(field)))).delete()
