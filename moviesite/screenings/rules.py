"""What every change to a screening checks first. Call these in the transaction that writes."""

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.ratings.services import current_film, current_member
from moviesite.screenings.models import Screening


def current_screening(screening: Screening, member: Member) -> Screening:
    """As it is now: another request may have changed it since it was looked up."""
    found = Screening.objects.visible_to(current_member(member)).filter(pk=screening.pk).first()
    if found is None:
        raise InputError(_("This screening is no longer on the site."))
    return found


def managed_screening(screening: Screening, member: Member) -> Screening:
    """An admin may moderate even the screenings of a host who blocks them."""
    if not screening.is_managed_by(member):
        raise InputError(_("Only the host or an admin can change a screening."))
    if (found := Screening.objects.filter(pk=screening.pk).first()) is None:
        raise InputError(_("This screening is no longer on the site."))
    return found


def check_going_ahead(screening: Screening) -> None:
    if screening.cancelled:
        raise InputError(_("Not saved: this screening is cancelled."))


def shared_film(film: Film) -> Film:
    film = current_film(film)
    if not Film.objects.listed().contains(film):
        raise ValidationError({"film": _("Only you can see this film. Make your mark of it public first.")})
    return film
