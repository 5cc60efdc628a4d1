"""Proposing, editing and cancelling a screening."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from moviesite.accounts.requests import MemberRequest
from moviesite.catalog.models import Film
from moviesite.catalog.search.query import MAX_QUERY_LENGTH
from moviesite.core.errors import InputError
from moviesite.pages.navigation import id_from, read_or_post
from moviesite.pages.screening_forms import ScreeningForm
from moviesite.pages.views.screenings import listed_films_called, screening_or_404
from moviesite.screenings import planning
from moviesite.screenings.models import Screening


@read_or_post
@login_required
def edit_screening(request: MemberRequest, screening_id: int | None = None) -> HttpResponse:
    member, screening = request.user, None if screening_id is None else managed_or_403(request, screening_id)
    details = stored_details(screening) if screening else first_details(request)
    form = ScreeningForm(request.POST if request.method == "POST" else None, details, is_new=screening is None)
    query = request.POST.get("q", "").replace("\0", "").strip()[:MAX_QUERY_LENGTH]
    found = listed_films_called(member, query)
    chosen = Film.objects.listed().filter(pk=id_from(str(form["film"].value())))
    form.offer_films(list(dict.fromkeys([*chosen, *found])))
    # Without JavaScript, only a new query shows that Enter was pressed in the film box.
    is_new_query = "enter" in request.POST and query != request.POST.get("searched")
    if request.htmx or "find" in request.POST or is_new_query:
        form.errors.clear()
    elif form.is_valid():
        try:
            if screening:
                return redirect(planning.change(member, screening, **form.details()))
            return redirect(planning.propose(member, **form.details()))
        except ValidationError as error:
            form.add_error(None, error)
        except InputError as error:
            form.add_error(None, str(error))
    context = {"screening": screening, "form": form, "query": query, "found": found}
    return render(request, "pages/screening_edit.html" + ("#films" if request.htmx else ""), context)


def managed_or_403(request: MemberRequest, screening_id: int) -> Screening:
    screening = screening_or_404(request, screening_id)
    if not screening.is_managed_by(request.user):
        raise PermissionDenied
    return screening


def stored_details(screening: Screening) -> dict[str, Any]:
    details = {name: getattr(screening, name) for name in [*planning.REPEATED, "starts"]}
    return details | {"film": screening.film_id, "vote_closes": screening.vote_closes if screening.is_voting else None}


def first_details(request: MemberRequest) -> dict[str, Any]:
    if "repeat" in request.GET:
        return planning.next_weeks_details(screening_or_404(request, id_from(request.GET["repeat"])))
    return {"zone": timezone.get_current_timezone_name(), "film": id_from(request.GET.get("film", "")) or None}


@read_or_post
@login_required
def cancel_screening(request: MemberRequest, screening_id: int) -> HttpResponse:
    screening = managed_or_403(request, screening_id)
    if request.method == "POST":
        return redirect(planning.cancel(request.user, screening))
    return render(request, "pages/screening_cancel.html", {"screening": screening})
