"""A subject's replies as a page shows them."""

from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest
from django.urls import reverse

from moviesite.accounts.models import Viewer, blocked_around
from moviesite.conversation.models import MAX_REPLY_LENGTH, Reply, Subject, kind_of
from moviesite.conversation.replies import MAX_MENTIONS, html_of, replies_on
from moviesite.pages.drafts import author_token
from moviesite.screenings.models import Screening

REPLIES_PER_PAGE = 50
PAGE_PARAMETER = "replies"


@dataclass
class Thread:
    first: Reply | None  # None once it is deleted, or hidden from this reader
    answers: list[Reply] = field(default_factory=list)


def conversation_context(request: HttpRequest, subject: Subject) -> dict[str, Any]:
    if isinstance(subject, Screening) and not request.user.is_authenticated:
        return {"is_for_members": True}
    blocked = blocked_around(request.user)
    replies = replies_on(subject, blocked)
    page = Paginator(replies, REPLIES_PER_PAGE).get_page(request.GET.get(PAGE_PARAMETER))
    shown = list(page)
    if shown and shown[0].parent_id:  # The page begins within a thread.
        shown[:0] = replies.filter(pk=shown[0].parent_id)
    for reply in shown:
        vars(reply)["html"] = html_of(reply, blocked)
    threads = [list(thread) for _id, thread in groupby(shown, attrgetter("thread"))]
    return form_context(request.user, subject) | {
        "reply_page": page,
        "threads": [Thread(None, one) if one[0].parent_id else Thread(one[0], one[1:]) for one in threads],
    }


def form_context(viewer: Viewer, subject: Subject) -> dict[str, Any]:
    return limits_and_author(viewer) | {
        "subject": subject,
        "reply_url": reverse(f"reply_to_{kind_of(subject)}", args=[subject.pk]),
    }


def limits_and_author(viewer: Viewer) -> dict[str, Any]:
    author = author_token(viewer) if viewer.is_authenticated else ""
    return {"author": author, "longest": MAX_REPLY_LENGTH, "most_mentions": MAX_MENTIONS}


def place_of(reply: Reply, viewer: Viewer) -> str:
    """The page of its subject that holds it, which differs between readers, and its anchor there."""
    ids = list(replies_on(reply.subject, blocked_around(viewer)).values_list("pk", flat=True))
    number = ids.index(reply.pk) // REPLIES_PER_PAGE + 1 if reply.pk in ids else 1
    query = f"?{PAGE_PARAMETER}={number}" if number > 1 else ""
    return f"{reply.subject.get_absolute_url()}{query}#reply-{reply.pk}"
