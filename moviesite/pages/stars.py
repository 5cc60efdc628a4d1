"""Stars in words, and the star widget."""

from functools import cache

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from moviesite.addresses import address_of
from moviesite.catalog.models import Film
from moviesite.pages.cards import Viewer
from moviesite.ratings.models import SCORES, Mark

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


def star_widget(viewer: Viewer, film: Film, mark: Mark | None, extra: str, csrf_token: str) -> SafeString:
    """`extra` adds a button: `hide` for 不感兴趣, or `skip` for 没看过."""
    status, score = (mark.status, mark.score) if mark else ("", None)
    private = mark.private if mark else viewer.is_authenticated and viewer.private_by_default
    blank = blank_widget(get_language(), viewer.is_authenticated, status, score, private, extra)
    return format_html(blank, url=address_of("mark", film.pk), film_id=film.pk, title=film.title, csrf=csrf_token)


@cache
def blank_widget(language: str, signed_in: bool, status: str, score: int | None, private: bool, extra: str) -> str:
    """Kept, because a page has dozens of widgets in a handful of states."""
    state = {"signed_in": signed_in, "status": status, "score": score, "private": private, "extra": extra}
    words = {
        "verdict": verdict(score) if score else "",
        "choices": [(value, stars_text(value), verdict(value)) for value in SCORES],
    }
    return render_to_string("parts/mark.html", state | words)
