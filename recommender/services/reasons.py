"""Why a film is suggested, in the reader's language."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from moviesite.catalog.models import Film
from recommender.engine.data import UNSCORED, WISH
from recommender.engine.ranking import Reason


def reason_text(reason: Reason, because: Sequence[tuple[Film, int]] = ()) -> str:
    """`because` holds the member's own marks that lifted the film most, as films and scores."""
    if reason == Reason.MARKS and because:
        return because_of(because)
    if reason == Reason.POPULAR_NOW:
        return _("Popular here now")
    if reason == Reason.WELL_LIKED:
        return _("Well liked by those who have seen it")
    if reason == Reason.NEW:
        return _("Waiting for its first rating")
    return _("Something different to try")


def because_of(marks: Sequence[tuple[Film, int]]) -> str:
    (film, score), *others = marks
    words = {"film": film.title, "stars": f"{score / 2:g}"}
    if score == WISH:
        return _("Because you want to see %(film)s") % words
    if score == UNSCORED:
        return _("Because you watched %(film)s") % words
    if others and others[0][1] > UNSCORED:
        words |= {"other": others[0][0].title, "other_stars": f"{others[0][1] / 2:g}"}
        if others[0][1] == score:
            return _("Because you gave %(stars)s stars to %(film)s and %(other)s") % words
        return _("Because you gave %(stars)s stars to %(film)s and %(other_stars)s to %(other)s") % words
    return _("Because you gave %(stars)s stars to %(film)s") % words
