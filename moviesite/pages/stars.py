"""Stars in words, and the star widget."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from moviesite.catalog.models import Film
from moviesite.pages.privacy import is_locked
from moviesite.ratings.models import SCORES, Mark
from moviesite.web.markup import fill_html
from moviesite.web.reversing import url_for

VERDICTS = [
    gettext_lazy("Awful"),
    gettext_lazy("Poor"),
    gettext_lazy("Okay"),
    gettext_lazy("Good"),
    gettext_lazy("Great"),
]


class WidgetState(NamedTuple):
    signed_in: bool
    status: str
    wished: bool
    score: int | None
    private: bool
    extra: str


def stars_text(score: int) -> str:
    return _("1 star") if score == 2 else _("%(stars)s stars") % {"stars": f"{score / 2:g}"}


def verdict(score: int) -> str:
    return f"{score / 2:g} {VERDICTS[(score - 1) // 2]}"


def widgets_for(request: HttpRequest, extra: str, csrf_token: str) -> Callable[[Film, Mark | None], SafeString]:
    """What renders each widget of a list. `extra` adds a button: `hide` for 不感兴趣, or `skip` for 没看过."""
    signed_in, language = request.user.is_authenticated, get_language()

    def star_widget(film: Film, mark: Mark | None) -> SafeString:
        state = WidgetState(
            signed_in=signed_in,
            status=mark.status if mark else "",
            wished=bool(mark and mark.is_wished),
            score=mark.score if mark else None,
            private=is_locked(request, film, mark),
            extra=extra,
        )
        blank = blank_widget(language, state)
        return fill_html(blank, url=url_for("mark", film.pk), film_id=film.pk, title=film.title, csrf=csrf_token)

    return star_widget


@cache
def blank_widget(language: str, state: WidgetState) -> str:
    """Cached, because a page has dozens of widgets in a handful of states."""
    words = {
        "verdict": verdict(state.score) if state.score else "",
        "choices": [(value, stars_text(value), verdict(value)) for value in SCORES],
    }
    return render_to_string("parts/mark.html", state._asdict() | words)
