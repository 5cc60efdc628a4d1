from copy import copy

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import BadRequest
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from moviesite.accounts.requests import MemberRequest
from moviesite.catalog.facts import fact_lines
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.corrections import settling, suggesting
from moviesite.pages.correction_forms import NameForm, OwnFilmForm
from moviesite.pages.navigation import film_or_404, id_from, read_or_post
from moviesite.pages.views.search import found_films, search_query

MOST_CANDIDATES = 8


@read_or_post
@login_required
def correct_film(request: MemberRequest, film_id: int) -> HttpResponse:
    film, action, error = film_or_404(request, film_id), request.POST.get("action"), ""
    # A form changes its instance even when it is refused.
    own_form = OwnFilmForm(request.POST if action == "edit" else None, instance=copy(film))
    name_form = NameForm(request.POST if action == "name" else None, film)
    if request.method == "POST" and not (own_form.errors or name_form.errors):
        try:
            with transaction.atomic():
                # Read again under the write lock, since what applies depends on what the film has now.
                messages.success(request, act(request, film_or_404(request, film_id), own_form, name_form))
        except InputError as refusal:
            error = str(refusal)
        else:
            return redirect("correct_film", film.pk)
    query, flags = search_query(request), settling.open_flags().filter(film=film, member=request.user).order_by("pk")
    context = {
        "film": film,
        "error": error,
        "own_form": own_form if suggesting.is_own(request.user, film) else None,
        "name_form": name_form,
        "query": query,
        "candidates": candidates(request, film, query) if query else [],
        "flags": [(flag, settling.is_applied(flag)) for flag in flags],
        "called_a_series": any(flag.kind == flag.Kind.SERIES for flag in flags),
        "limit": suggesting.CORRECTIONS_PER_DAY,
    }
    return render(request, "pages/correct_film.html", context)


def act(request: MemberRequest, film: Film, own_form: OwnFilmForm, name_form: NameForm) -> str:
    """Return what to tell the member."""
    member, applied, waits = request.user, _("Thank you. It has been changed."), _("Thank you. An admin will look.")
    match request.POST.get("action"):
        case "edit":
            changes = {field: own_form.cleaned_data[field] for field in own_form.changed_data}
            suggesting.correct_own_film(member, film, changes)
            return applied
        case "name":
            return applied if suggesting.suggest_name(member, film, **name_form.cleaned_data) else waits
        case "series":
            hidden = _("Thank you. It is no longer suggested to you.")
            return applied if suggesting.call_a_series(member, film) else hidden
        case "duplicate":
            if not (other := Film.objects.listed().filter(pk=id_from(request.POST.get("other", ""))).first()):
                raise InputError(_("One of these films has already been merged or deleted."))
            suggesting.flag_duplicate(member, film, other)
            return waits
        case "withdraw":
            own_flags = settling.open_flags().filter(film=film, member=member)
            if not (flag := own_flags.filter(pk=id_from(request.POST.get("flag", ""))).first()):
                raise InputError(_("That correction has already been settled."))
            settling.withdraw(flag)
            return _("Withdrawn.")
    raise BadRequest


def candidates(request: MemberRequest, film: Film, query: str) -> list[tuple[Film, str]]:
    """Each with its line of facts."""
    found = [pk for pk in found_films(request.user, query) if pk != film.pk][:MOST_CANDIDATES]
    films = Film.objects.listed().in_bulk(found)
    facts = fact_lines(list(films.values()))
    return [(films[pk], facts[pk]) for pk in found if pk in films]
