"""Announcements as plain text in the active language. They hold only what a visitor to an open site could read."""

import re
import unicodedata

from django.conf import settings
from django.utils.translation import gettext as _

from moviesite.accounts.models import AccessPolicy
from moviesite.accounts.site_name import site_name
from moviesite.conversation.club_news import club_news
from moviesite.conversation.wording import SCREENING_NEWS, Item
from moviesite.screenings.models import Screening
from moviesite.screenings.signals import Kind
from moviesite.screenings.wording import time_of

# The services share no way of escaping, and Apprise itself turns some of these into mentions. So each character that
# can make a mention, a link or markup becomes its full-width twin. An underscore inside a word does nothing.
MARKUP = re.compile(r"[@<>\[\]*~`|\\&#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)")
TO_FULL_WIDTH = ord("＠") - ord("@")
DIRECTION_OVERRIDES = re.compile("[\u202a-\u202e\u2066-\u2069]")
MOST_BYTES = 1900  # Discord takes 2,000 characters, and WeCom 2,048 bytes.


def defused(text: str) -> str:
    printable = "".join(" " if unicodedata.category(letter) == "Cc" else letter for letter in text)
    line = " ".join(DIRECTION_OVERRIDES.sub("", printable).split())
    return MARKUP.sub(lambda found: chr(ord(found[0]) + TO_FULL_WIDTH), line)


def lines_of(item: Item) -> str:
    link = settings.PUBLIC_URL and settings.PUBLIC_URL + item.path
    return "\n".join(filter(None, [defused(item.title), defused(item.detail), link]))


def screening_text(screening: Screening, kind: Kind) -> str:
    """Without the place, the link or the description: a chat may hold people who are not members."""
    details = [time_of(screening)]
    if screening.is_voting and not screening.cancelled:
        details.append(_("Vote for the film"))
    elif kind == Kind.DECIDED and not screening.film:
        details.append(_("No film was nominated"))
    title = SCREENING_NEWS[kind] % {"screening": screening}
    return lines_of(Item(title, " · ".join(details), screening.get_absolute_url()))


def digest_texts() -> list[str]:
    """As few messages as hold it, split between items. A week without news has none."""
    paragraphs = [
        ("" if place else f"{section.heading}\n") + f"• {lines_of(item)}"
        for section in club_news(quote_reviews=AccessPolicy.current().visitors_may_read)
        for place, item in enumerate(section.items)
    ]
    texts = [defused(_("This week at %(site)s") % {"site": site_name()})]
    for paragraph in paragraphs:
        longer = f"{texts[-1]}\n\n{paragraph}"
        if len(longer.encode()) <= MOST_BYTES:
            texts[-1] = longer
        else:
            texts.append(paragraph)
    return texts if paragraphs else []


def trial_text() -> str:
    return defused(_("This is a test from %(site)s. Its announcements will arrive here.") % {"site": site_name()})
