"""The club's programme, and one screening's page. Clicks are posted to that page's URL, so htmx can follow back."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse, HttpResponseBadRequest, HttpResponseRedirect
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from moviesite.accounts.models import Viewer
from moviesite.accounts.requests import MemberRequest, SiteRequest
from moviesite.catalog.models import Film, MergedFilm
from moviesite.conversation.replies import count_replies
from moviesite.core.errors import InputError
from moviesite.pages.cards import Card, cards_for
from moviesite.pages.navigation import id_from, page_of, read_or_post
from moviesite.pages.notices import refuse
from moviesite.pages.views.search import found_films, search_query
from moviesite.screenings import attending, voting
from moviesite.screenings.models import Screening
from moviesite.screenings.reading import BallotLine, Evening, evenings, find_evening, programme, screenings_for

RESULTS_SHOWN = 6
SEARCHED = 50


@dataclass(kw_only=True)
class BallotCard(Card):
    line: BallotLine


@require_safe
def screenings(request: SiteRequest, *, past: bool = False) -> HttpResponse:
    page = page_of(request, programme(request.user, past=past))
    context = {"past": past, "page": page, "evenings": evenings(request.user, page)}
    return render(request, "pages/screenings.html", context)


@read_or_post
def screening_page(request: SiteRequest, screening_id: int) -> HttpResponse:
    if request.method == "POST":
        return act(request, screening_id)  # type: ignore[arg-type]
    viewer, evening = request.user, evening_or_404(request, screening_id)
    screening, query = evening.screening, search_query(request)
    context: dict[str, Any] = {"evening": evening, "screening": screening, "query": query}
    if screening.is_vote_open and viewer.is_authenticated:
        context["found"] = listed_films_called(viewer, query)
    if request.htmx.target == "found":
        return render(request, "parts/ballot.html#found", context)
    if screening.has_room_stars and viewer.is_authenticated:
        count_replies(viewer, evening.reviews)
        day = screening.local_start.date()
        context["review_query"] = urlencode({"review": "new", "viewing": day, "next": f"{request.path}#room"})
    if screening.is_vote_open:
        # In the order of nomination, so that a vote does not move the films under the pointer.
        lines = sorted(evening.ballot, key=lambda line: line.nomination.pk)
        cards = cards_for(viewer, (line.nomination.film for line in lines))
        context["ballot"] = [BallotCard(**vars(card), line=line) for card, line in zip(cards, lines, strict=True)]
    context |= {
        "film_cards": cards_for(viewer, filter(None, [screening.shown_film])),
        "is_manager": screening.is_managed_by(viewer),
        "has_logged": viewer.is_authenticated and screening.has_room_stars and attending.has_logged(viewer, screening),
    }
    return render(request, "pages/screening.html", context)


def evening_or_404(request: SiteRequest, screening_id: int) -> Evening:
    if (evening := find_evening(request.user, screening_id)) is None:
        raise Http404
    return evening


def screening_or_404(request: SiteRequest, screening_id: int) -> Screening:
    if (screening := screenings_for(request.user).filter(pk=screening_id).first()) is None:
        raise Http404
    return screening


def listed_films_called(viewer: Viewer, query: str) -> list[Film]:
    film_ids = found_films(viewer, query)[:SEARCHED]
    films = Film.objects.listed().in_bulk(film_ids)
    return [films[pk] for pk in film_ids if pk in films][:RESULTS_SHOWN]


@login_required
def act(request: MemberRequest, screening_id: int) -> HttpResponse:
    member, screening = request.user, screening_or_404(request, screening_id)
    url, fragment = screening.get_absolute_url(), ""
    try:
        match request.POST.get("action"):
            case "come" | "decline" as action:
                attending.answer(member, screening, coming=action == "come")
            case "approve":
                voting.approve(member, screening, posted_film(request))
                fragment = "#ballot"
            case "withdraw":
                voting.withdraw_approval(member, screening, posted_film(request))
                fragment = "#ballot"
            case "close":
                voting.close_vote(member, screening)
            case "log":
                attending.log_viewing(member, screening)
            case _unknown:
                return HttpResponseBadRequest()
    except InputError as error:
        return refuse(request, str(error), url)
    except ValidationError as error:
        return refuse(request, " ".join(error.messages), url)
    return HttpResponseRedirect(url if request.htmx else url + fragment)


def posted_film(request: MemberRequest) -> Film:
    """The page may be older than a merge."""
    film_id = id_from(request.POST.get("film", ""))
    if film := Film.objects.visible_to(request.user).filter(pk=film_id).first() or MergedFilm.successor_of(film_id):
        return film
    raise InputError(_("That film is no longer on the site. Choose again."))
