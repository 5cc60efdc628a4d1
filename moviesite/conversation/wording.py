"""Subjects and notifications in words, as plain text in the active language."""

from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from moviesite.conversation.formatting import excerpt, one_line
from moviesite.conversation.models import Notification, NotificationKind, Subject
from moviesite.ratings.models import FilmList, Review
from moviesite.screenings.signals import Kind as News
from moviesite.screenings.wording import readers_time_of
from moviesite.web.reversing import url_for

SCREENING_NEWS = {
    News.PROPOSED: gettext_lazy("A new screening: %(screening)s"),
    News.CHANGED: gettext_lazy("The plan has changed for %(screening)s"),
    News.CANCELLED: gettext_lazy("Cancelled: %(screening)s"),
    News.DECIDED: gettext_lazy("The vote has closed: %(screening)s"),
    News.REMINDER: gettext_lazy("Coming up: %(screening)s"),
    News.PROMOTED: gettext_lazy("You now have a place at %(screening)s"),
    News.HOW_WAS_IT: gettext_lazy("How was %(screening)s? Log it and give your stars"),
}


class Item(NamedTuple):
    title: str
    detail: str
    path: str


def name_of(subject: Subject, reader_id: int | None = None) -> str:
    """A phrase for the middle of a sentence."""
    if isinstance(subject, Review):
        if subject.member_id == reader_id:
            return _("your review of %(film)s") % {"film": subject.film.title}
        return _("%(name)s’s review of %(film)s") % {"name": subject.member, "film": subject.film.title}
    if isinstance(subject, FilmList):
        return _("the list “%(name)s”") % {"name": subject}
    return _("the screening “%(name)s”") % {"name": subject}


def teaser_of(review: Review) -> str:
    return _("This review gives away the plot") if review.spoiler else one_line(review.text)


def describe(notification: Notification) -> Item:
    actor = notification.shown_actor
    if screening := notification.screening:
        title = SCREENING_NEWS[News(notification.news)] % {"screening": screening}
        return Item(title, readers_time_of(screening), screening.get_absolute_url())
    if reply := notification.reply:
        is_mention = notification.kind == NotificationKind.MENTION
        said = _("%(name)s mentioned you on %(subject)s") if is_mention else _("%(name)s replied on %(subject)s")
        title = said % {"name": actor, "subject": name_of(reply.subject, notification.member_id)}
        return Item(title, excerpt(reply.text, is_spoiler=reply.spoiler), reply.get_absolute_url())
    if review := notification.review:
        title = _("Someone found your review of %(film)s useful") % {"film": review.film.title}
        return Item(title, "", review.get_absolute_url())
    if notification.kind == NotificationKind.SHARED:
        title = _("The list “%(name)s”, to which you added films, is deleted")
        own_lists = url_for("member_lists", notification.member.username)
        return Item(title % {"name": notification.deleted_list_name}, notification.deleted_notes, own_lists)
    return Item(_("%(name)s now follows you") % {"name": actor}, "", actor.get_absolute_url() if actor else "")
