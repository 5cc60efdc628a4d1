"""A visitor's click on the stars waits in their session, and is saved when they sign in."""

import time
from typing import Any

from django.contrib import messages
from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.ratings.services import find_mark

KEY = "waiting_mark"
# On a shared computer, whoever signs in much later is somebody else.
WAITS_FOR = 900
WAITING_ACTIONS = {"rate", "wish", "watched"}


def keep_until_sign_in(request: HttpRequest, film: Film, fields: dict[str, Any]) -> None:
    if fields["action"] in WAITING_ACTIONS:
        # A member whose session ran out may have asked for privacy. Nothing can ask to be made public.
        kept = {"action": fields["action"], "score": fields["score"], "private": fields["private"] or None}
        request.session[KEY] = {"film": film.pk, "fields": kept, "until": time.time() + WAITS_FOR}


@receiver(user_logged_in)
def save_waiting_mark(request: HttpRequest, user: Member, **kwargs: Any) -> None:
    # Imported here because it brings in the whole recommender, which most commands have no use for.
    from moviesite.pages.mark_actions import perform

    waiting = request.session.pop(KEY, None)
    film = Film.objects.filter(pk=waiting["film"]).first() if waiting and waiting["until"] > time.time() else None
    if film is None:
        return
    # They could not see their own mark when they clicked, so the click may add to it but takes nothing away.
    mark = find_mark(user, film)
    if mark and mark.score and waiting["fields"]["action"] != "wish":
        messages.info(request, _("You had already marked %(film)s, so your mark is unchanged.") % {"film": film.title})
    else:
        try:
            messages.success(request, perform(request, user, film, waiting["fields"]).message)
        except InputError as refusal:
            messages.error(request, str(refusal))
