"""The lock on a film: one state, which the star widget and the review form both show.

A mark stores its own. For a film with no mark yet, the choice waits in the session.
"""

from django.http import HttpRequest

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.ratings import services
from moviesite.ratings.models import Mark

KEY = "privacy_of_unmarked_films"
CHOICES_REMEMBERED = 200


def is_locked(request: HttpRequest, film: Film, mark: Mark | None) -> bool:
    if mark:
        return mark.private
    if not request.user.is_authenticated:
        return False
    chosen = waiting_choice(request, film)
    return request.user.private_by_default if chosen is None else chosen


def privacy_to_save(request: HttpRequest, film: Film, mark: Mark | None, sent: bool | None) -> bool | None:
    """The `private` argument for a service. If the page showed the lock as on, the mark is private."""
    chosen = None if mark else waiting_choice(request, film)
    return sent if sent or chosen is None else chosen


def set_lock(request: HttpRequest, member: Member, film: Film, *, private: bool) -> None:
    if services.set_privacy(member, film, private=private) is None:
        remember_choice(request, film, private)


def waiting_choice(request: HttpRequest, film: Film) -> bool | None:
    choices: dict[str, bool] = request.session.get(KEY, {})
    return choices.get(str(film.pk))


def remember_choice(request: HttpRequest, film: Film, private: bool | None) -> None:
    """None forgets it."""
    if private == waiting_choice(request, film):
        return
    choices = [(key, chosen) for key, chosen in request.session.get(KEY, {}).items() if key != str(film.pk)]
    if private is not None:
        choices.append((str(film.pk), private))
    request.session[KEY] = dict(choices[-CHOICES_REMEMBERED:])
