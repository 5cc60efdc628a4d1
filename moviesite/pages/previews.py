"""What a chat shows for a link to a page: never more than a visitor could read there."""

from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from moviesite.catalog.models import Film
from moviesite.conversation.formatting import one_line
from moviesite.conversation.wording import name_of, teaser_of
from moviesite.screenings.wording import headline_of, time_of


class Preview(NamedTuple):
    title: str
    description: str = ""
    film: Film | None = None  # whose poster is its picture
    kind: str = "website"  # an Open Graph type


def preview_of(view_name: str, page: dict[Any, Any]) -> Preview | None:
    """`page` is the template's context. A private thing has no preview, even on its owner's screen."""
    match view_name, page:
        case "film", {"film": film} if film.listed:
            return Preview(str(film), one_line(film.summary), film, "video.movie")
        case "review", {"review": review} if review.film.listed and not review.private:
            return Preview(name_of(review), teaser_of(review), review.film, "article")
        case "list", {"film_list": film_list} if not film_list.private:
            return Preview(str(film_list), one_line(film_list.description))
        case "screening", {"screening": screening}:
            return Preview(headline_of(screening), time_of(screening), screening.shown_film)
        case "member", {"member": member, "history": _history}:  # A blocked member's page has no history.
            return Preview(str(member), one_line(member.bio), kind="profile")
        case "member_year", {"member": member, "year": year}:
            return Preview(_("%(name)s's %(year)s in film") % {"name": member, "year": year})
        case "club_year", {"year": year}:
            return Preview(_("The club's %(year)s in film") % {"year": year})
    return None
