"""Stars in words, and the ten radio buttons of the widget."""

from functools import cache

from django.utils.html import format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from moviesite.ratings.models import SCORES

VERDICTS = [
    gettext_lazy("Awful"),
    gettext_lazy("Poor"),
    gettext_lazy("Okay"),
    gettext_lazy("Good"),
    gettext_lazy("Great"),
]


def stars_text(score: int) -> str:
    return _("1 star") if score == 2 else _("%(stars)s stars") % {"stars": f"{score / 2:g}"}


def verdict(score: int) -> str:
    return f"{score / 2:g} {VERDICTS[(score - 1) // 2]}"


@cache
def radio_buttons(language: str, checked: int | None) -> SafeString:
    """Kept by language, since a page has hundreds of them."""
    return format_html_join(
        "",
        '<input type="radio" name="score" value="{}" aria-label="{}" data-verdict="{}"{}>',
        ((score, stars_text(score), verdict(score), " checked" if score == checked else "") for score in SCORES),
    )
