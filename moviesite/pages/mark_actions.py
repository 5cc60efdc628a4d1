"""What each button of the star widget and of the member's record does."""

from dataclasses import dataclass, replace
from typing import Any

from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.db.locking import locks_only
from moviesite.db.prepared import related
from moviesite.pages.forms import MarkAction
from moviesite.pages.privacy import is_locked, privacy_to_save, remember_choice, set_lock
from moviesite.pages.regions import SKIPPED_FILMS
from moviesite.pages.stars import stars_text
from moviesite.ratings import services, writing
from moviesite.ratings.models import Mark, Review, Viewing
from moviesite.ratings.records import contents_of
from moviesite.ratings.undo import restore_fulfilled_wish, undo, undoable
from recommender.services.dismissals import hide_film, unhide_film

SKIPS_REMEMBERED = 500
# They change no mark, or only who sees it, which an undo never does.
NOT_RECORDED = {
    MarkAction.LOCK,
    MarkAction.UNLOCK,
    MarkAction.LOCK_REVIEW,
    MarkAction.UNLOCK_REVIEW,
    MarkAction.HIDE,
    MarkAction.UNHIDE,
    MarkAction.SKIP,
    MarkAction.UNDO,
}


@dataclass(frozen=True)
class Done:
    film: Film  # after a merge, the one that stayed
    message: str
    mark: Mark | None = None
    undo: dict[str, str] | None = None  # the fields to post
    offer: dict[str, Any] | None = None  # a next step: its `label`, and the `fields` to post


@locks_only("member", "film")
def perform(request: HttpRequest, member: Member, film: Film, fields: dict[str, Any]) -> Done:
    """`fields` are those of `MarkForm`. Only the ones that the action needs have to be there."""
    services.current_member(member)
    film, action = services.current_film(film), MarkAction(fields["action"])
    before = services.find_mark(member, film)
    if action in NOT_RECORDED:
        done = change_setting(request, member, film, before, fields)
    else:
        private = privacy_to_save(request, film, before, fields.get("private"))
        with undoable(member, film) as step:
            message = change_mark(member, film, before, fields | {"private": private})
        done = Done(film, message, undo={"action": MarkAction.UNDO.value, "undo_id": str(step.pk)} if step.pk else None)
    mark = services.find_mark(member, film)
    if fields.get("private") and action != MarkAction.UNLOCK and not is_locked(request, film, mark):
        # The page shows the lock as on, though the mark was made public in another tab.
        set_lock(request, member, film, private=True)
        mark = services.find_mark(member, film)
    if mark or (before and before.private):
        # The lock stays on after its mark is removed.
        remember_choice(request, film, None if mark else True)
    offer = offer_of_today(mark) if mark and action in (MarkAction.RATE, MarkAction.WATCHED) else None
    return replace(done, mark=mark, offer=offer)


def change_mark(member: Member, film: Film, mark: Mark | None, fields: dict[str, Any]) -> str:
    words, private = {"film": film.title}, fields["private"]
    match fields["action"]:
        case MarkAction.RATE:
            services.rate_film(member, film, score=fields["score"], private=private)
            return _("You gave %(film)s %(stars)s.") % (words | {"stars": stars_text(fields["score"])})
        case MarkAction.CLEAR:
            services.clear_rating(member, film)
            return _("Your rating of %(film)s is cleared.") % words
        case MarkAction.WISH:
            if services.wish_for(member, film, private=private).is_watched:
                return _("%(film)s is on your wish list, to see again.") % words
            return _("%(film)s is on your wish list.") % words
        case MarkAction.DROP_WISH:
            services.drop_wish(member, film)
            return _("%(film)s is off your wish list.") % words
        case MarkAction.WATCHED:
            services.mark_watched(member, film, private=private)
            return _("%(film)s is marked as watched.") % words
        case MarkAction.DROP_WATCHED:
            if not restore_fulfilled_wish(member, film):
                services.drop_watched(member, film)
            return _("%(film)s is no longer marked as watched.") % words
        case MarkAction.SEEN_TODAY:
            services.log_viewings(member, film, [timezone.localdate()], private=private)
            return _("%(film)s is in your diary for today.") % words
        case MarkAction.REMOVE_VIEWING:
            if mark:
                services.remove_viewings(mark, [fields["date"]])
            return _("Your viewing of %(film)s on %(date)s is removed.") % (words | {"date": fields["date"]})
        case MarkAction.DELETE_REVIEW:
            review = own_review(mark, fields["review_id"])
            writing.remove_review(review.mark, review)
            return _("Your review of %(film)s is deleted.") % words
        case MarkAction.REMOVE_MARK:
            if mark and contents_of(mark) != fields["contents"]:
                message = _("Your mark of %(film)s stays, because it has changed since you were asked.")
                raise services.MarkNotEmptyError(message % words)
            services.remove_mark(member, film)
            return _("Your mark of %(film)s is removed.") % words
    raise ValueError(fields["action"])


def change_setting(request: HttpRequest, member: Member, film: Film, mark: Mark | None, fields: dict[str, Any]) -> Done:
    words = {"film": film.title}
    match fields["action"]:
        case MarkAction.LOCK:
            set_lock(request, member, film, private=True)
            hidden = _("Only you can see your mark of %(film)s."), _("Only you will see your mark of %(film)s.")
            return Done(film, hidden[mark is None] % words)
        case MarkAction.UNLOCK:
            set_lock(request, member, film, private=False)
            shown = _("Your mark of %(film)s is public."), _("Your mark of %(film)s will be public.")
            return Done(film, shown[mark is None] % words)
        case MarkAction.LOCK_REVIEW | MarkAction.UNLOCK_REVIEW:
            review, private = own_review(mark, fields["review_id"]), fields["action"] == MarkAction.LOCK_REVIEW
            writing.edit_review(review.mark, review, private=private)
            return Done(film, _("Only you can see this review.") if private else _("This review is public."))
        case MarkAction.HIDE:
            hide_film(member, film)
            message = _("%(film)s will not be suggested again.") % words
            return Done(film, message, undo={"action": MarkAction.UNHIDE.value})
        case MarkAction.UNHIDE:
            unhide_film(member, film)
            return Done(film, _("%(film)s may be suggested again.") % words)
        case MarkAction.SKIP:
            request.session[SKIPPED_FILMS] = [*request.session.get(SKIPPED_FILMS, []), film.pk][-SKIPS_REMEMBERED:]
            return Done(film, "")
        case MarkAction.UNDO:
            undo(member, fields["undo_id"])
            return Done(film, _("Undone."))
    raise ValueError(fields["action"])


def own_review(mark: Mark | None, review_id: int) -> Review:
    if review := mark.reviews.filter(pk=review_id).first() if mark else None:
        return review
    raise InputError(_("That review has already been deleted."))


def offer_of_today(mark: Mark) -> dict[str, Any] | None:
    if mark.date == timezone.localdate() and any(one.date == mark.date for one in related(Viewing, mark=mark)):
        return None
    fields = {"action": MarkAction.SEEN_TODAY.value} | ({"private": "true"} if mark.private else {})
    return {"label": _("I saw it today"), "fields": fields}
