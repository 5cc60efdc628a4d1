from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from moviesite.accounts.requests import MemberRequest
from moviesite.catalog import adding
from moviesite.core.errors import InputError
from moviesite.pages.cards import cards_by_id
from moviesite.pages.film_form import FilmForm, guessed_from
from moviesite.pages.navigation import read_or_post
from moviesite.pages.views.search import search_query


@read_or_post
@login_required
def add_film(request: MemberRequest) -> HttpResponse:
    form = FilmForm(request.POST if request.method == "POST" else None, initial=guessed_from(search_query(request)))
    duplicates: list[int] = []
    if form.is_valid():
        new = form.new_film()
        if known := adding.known_film(new):
            messages.info(request, _("That link belongs to this film, which is already here."))
            return redirect(known)
        try:
            # In one transaction, so that the second half of a double click finds the film of the first.
            with transaction.atomic():
                duplicates = adding.likely_duplicates(new)
                if set(map(str, duplicates)) <= set(request.POST.getlist("differs_from")):
                    film = adding.add_film(request.user.pk, new)
                    messages.success(request, _("Thank you. The film has been added."))
                    return redirect(film)
        except InputError as error:
            duplicates = []
            form.add_error(None, str(error))
    context = {
        "form": form,
        "cards": cards_by_id(request.user, duplicates),
        "limit": adding.FILMS_PER_DAY,
        "left": adding.additions_left(request.user.pk),
    }
    return render(request, "pages/add_film.html", context)
