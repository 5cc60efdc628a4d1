"""The weekly e-mail."""

import datetime
import logging
import smtplib

from django.conf import settings
from django.core import mail
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from moviesite.accounts.models import Member
from moviesite.accounts.site_name import site_name
from moviesite.conversation.club_news import ITEMS_EACH, Section, club_news
from moviesite.conversation.models import Preferences
from moviesite.conversation.notifications import unread_count
from moviesite.conversation.preferences import confirmed_address, next_digest_time, site_sends_digests
from moviesite.conversation.wording import Item

logger = logging.getLogger(__name__)

FILMS_REMEMBERED = 20 * ITEMS_EACH
RETRY_AFTER = datetime.timedelta(minutes=30)  # so, in the next hourly run
PERMANENT_FAILURE = 500  # the lowest SMTP code after which trying again is useless


def send_due_digests() -> None:
    # One that has failed comes last, so that it cannot hold up the others.
    if not (site_sends_digests() and (member_ids := list(due().order_by("digest_due").values_list("pk", flat=True)))):
        return
    for member_id in member_ids:
        try:
            # Opened before any digest is claimed, so that all stay due while the mail server is down.
            with mail.get_connection() as connection:
                send_digest(member_id, connection)
        except OSError as error:
            logger.warning("Digests wait for the next hour, because the mail server failed: %s", error)
            return
        except Exception:
            logger.exception("The digest of member %d could not be made.", member_id)


def due() -> QuerySet[Preferences]:
    return Preferences.objects.filter(digest=True, digest_due__lte=timezone.now(), member__is_active=True)


def send_digest(member_id: int, connection: BaseEmailBackend) -> None:
    """It is put off while it is sent, and recorded afterwards, so a crash in between delays it and never loses it."""
    if (preferences := due().select_related("member").filter(pk=member_id).first()) is None:
        return
    with translation.override(preferences.member.language or preferences.digest_language or settings.LANGUAGE_CODE):
        films = new_films(preferences)
        message = compose(preferences, list(films.values()))
    if not due().filter(pk=member_id).update(digest_due=timezone.now() + RETRY_AFTER):
        return
    try:
        connection.send_messages([message] if message else [])
    except (smtplib.SMTPResponseException, smtplib.SMTPRecipientsRefused) as refusal:
        logger.warning("The mail server refused the digest of member %d with code %d.", member_id, code_of(refusal))
        if code_of(refusal) < PERMANENT_FAILURE:
            return
    remembered = [*preferences.digest_films, *films][-FILMS_REMEMBERED:]
    Preferences.objects.filter(pk=member_id).update(digest_due=next_digest_time(), digest_films=remembered)


def code_of(refusal: smtplib.SMTPResponseException | smtplib.SMTPRecipientsRefused) -> int:
    if isinstance(refusal, smtplib.SMTPRecipientsRefused):
        return max(code for code, _reason in refusal.recipients.values())
    return refusal.smtp_code


def new_films(preferences: Preferences) -> dict[int, Item]:
    """By id: the best of their suggestions that no recent digest has named."""
    from recommender.services.prediction import films_for
    from recommender.services.users import user_context

    user = user_context(preferences.member)
    picks = films_for(user, limit=len(preferences.digest_films) + ITEMS_EACH)
    fresh = [pick for pick in picks if pick.film.pk not in preferences.digest_films][:ITEMS_EACH]
    return {pick.film.pk: Item(str(pick.film), pick.reason, pick.film.get_absolute_url()) for pick in fresh}


def compose(preferences: Preferences, films: list[Item]) -> mail.EmailMessage | None:
    """None without a confirmed address, or with nothing to say."""
    member = preferences.member
    sections = [*unread_section(member), *club_news(member.blocked_either_way())]
    sections += [Section(_("New films for you"), films)] if films else []
    if not (sections and (address := confirmed_address(member))):
        return None
    unsubscribe = settings.PUBLIC_URL + reverse("unsubscribe", query={"token": preferences.token})
    subject = _("This week at %(site)s") % {"site": " ".join(site_name().split())}
    context = {"subject": subject, "sections": sections, "site": settings.PUBLIC_URL, "unsubscribe": unsubscribe}
    headers = {
        "List-Unsubscribe": f"<{unsubscribe}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
        "Auto-Submitted": "auto-generated",
    }
    text = render_to_string("email/digest.txt", context)
    message = mail.EmailMultiAlternatives(subject, text, to=[address], headers=headers)
    message.attach_alternative(render_to_string("email/digest.html", context), "text/html")
    return message


def unread_section(member: Member) -> list[Section]:
    if not (count := unread_count(member)):
        return []
    title = ngettext("%(count)d unread notification", "%(count)d unread notifications", count) % {"count": count}
    return [Section(_("Waiting for you"), [Item(title, "", reverse("notifications"))])]
