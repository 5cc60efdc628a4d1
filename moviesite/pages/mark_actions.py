"""What each button of the star widget does, and how to take it back."""

from dataclasses import dataclass
from typing import Any

from django.core import signing
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.errors import InputError
from moviesite.pages.forms import MarkAction
from moviesite.pages.regions import SKIPPED_FILMS
from moviesite.pages.stars import stars_text
from moviesite.ratings import services
from moviesite.ratings.models import Mark
from recommender.services.dismissals import hide_film, unhide_film

UNDO_LASTS = 3600
SKIPS_REMEMBERED = 500


@dataclass(frozen=True)
class Done:
    message: str
    undo: dict[str, str] | None = None  # the fields to post


@transaction.atomic
def perform(request: HttpRequest, member: Member, film: Film, fields: dict[str, Any]) -> Done:
    words, private = {"film": film.title}, fields["private"]
    before = services.state_of(services.find_mark(member, film))

    def undoable(message: str) -> Done:
        token = undo_signer(member, film).sign_object(before, compress=True)
        return Done(message, {"action": MarkAction.UNDO.value, "token": token})

    match MarkAction(fields["action"]):
        case MarkAction.RATE:
            services.rate_film(member, film, score=fields["score"], private=private)
            return undoable(_("You gave %(film)s %(stars)s.") % (words | {"stars": stars_text(fields["score"])}))
        case MarkAction.CLEAR:
            services.clear_rating(member, film)
            return undoable(_("Your rating of %(film)s is cleared.") % words)
        case MarkAction.WISH:
            services.mark_film(member, film, Mark.Status.WISH, private=private)
            return undoable(_("%(film)s is on your wish list.") % words)
        case MarkAction.WATCHED:
            services.mark_film(member, film, Mark.Status.WATCHED, private=private)
            return undoable(_("%(film)s is marked as watched.") % words)
        case MarkAction.REMOVE:
            services.remove_mark(member, film)
            return undoable(_("Your mark of %(film)s is removed.") % words)
        case MarkAction.PRIVACY:
            if private is None or services.set_privacy(member, film, private=private) is None:
                raise InputError(_("Not saved: reload the page and try again."))
            hidden, shown = _("Only you can see your mark of %(film)s."), _("Your mark of %(film)s is public.")
            return Done((hidden if private else shown) % words)
        case MarkAction.HIDE:
            hide_film(member, film)
            return Done(_("%(film)s will not be suggested again.") % words, {"action": MarkAction.UNHIDE.value})
        case MarkAction.UNHIDE:
            unhide_film(member, film)
            return Done(_("%(film)s may be suggested again.") % words)
        case MarkAction.SKIP:
            request.session[SKIPPED_FILMS] = [*request.session.get(SKIPPED_FILMS, []), film.pk][-SKIPS_REMEMBERED:]
            return Done("")
        case MarkAction.UNDO:
            try:
                state = undo_signer(member, film).unsign_object(fields["token"], max_age=UNDO_LASTS)
            except signing.BadSignature as error:
                raise InputError(_("That can no longer be undone.")) from error
            services.restore_mark(member, film, state)
            return Done(_("Undone."))


def undo_signer(member: Member, film: Film) -> signing.TimestampSigner:
    """Its tokens fit only the mark as it now stands, so that an old page cannot undo what was done since."""
    state = services.state_of(services.find_mark(member, film)) or {}
    state.pop("private", None)  # undoing never reveals a mark, so this is free to change
    return signing.TimestampSigner(salt=f"undo:{member.pk}:{film.pk}:{state}")
