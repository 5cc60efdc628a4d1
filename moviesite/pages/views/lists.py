"""Lists as wholes: finding, making and deleting them, and the film page's section."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.db.models import Q
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from moviesite.accounts.models import Member
from moviesite.accounts.requests import MemberRequest, SiteRequest
from moviesite.catalog.models import Film
from moviesite.errors import InputError
from moviesite.pages.cards import Viewer, cards_for
from moviesite.pages.member_forms import ListForm, ListingForm
from moviesite.pages.navigation import film_or_404, page_of, read_or_post
from moviesite.pages.views.search import search_query
from moviesite.ratings import lists
from moviesite.ratings.models import FilmList

LISTS_ON_FILM_PAGE = 5


@require_safe
def public_lists(request: SiteRequest) -> HttpResponse:
    query = search_query(request)
    found = FilmList.objects.visible_to(request.user).public().filled()
    if query:
        found = found.filter(Q(name__icontains=query) | Q(description__icontains=query))
    page = page_of(request, found.latest_first().select_related("member"))
    return render(request, "pages/lists.html", {"query": query, "page": page, "summaries": lists.summaries(page)})


@read_or_post
@login_required
def edit_list(request: MemberRequest, list_id: int | None = None) -> HttpResponse:
    member = request.user
    film_list = None if list_id is None else get_object_or_404(member.lists, pk=list_id)
    initial = {name: getattr(film_list, name) for name in ListForm.base_fields} if film_list else {}
    posted = request.POST if request.method == "POST" else None
    form = ListForm(posted, initial=initial or {"private": member.private_by_default})
    if form.is_valid():
        try:
            if film_list:
                lists.change_list(film_list, **form.cleaned_data)
            return redirect(film_list or lists.create_list(member, **form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
    context = {"film_list": film_list, "form": form, "most_lists": lists.MAX_LISTS, "most_films": lists.MAX_FILMS}
    return render(request, "pages/list_edit.html", context)


@read_or_post
@login_required
def delete_list(request: MemberRequest, list_id: int) -> HttpResponse:
    film_list = get_object_or_404(request.user.lists, pk=list_id)
    if request.method != "POST":
        return render(request, "pages/list_delete.html", {"film_list": film_list})
    film_list.delete()
    messages.success(request, _("“%(name)s” is deleted.") % {"name": film_list})
    return redirect("member_lists", request.user.username)


@read_or_post
def lists_of_film(request: SiteRequest, film_id: int) -> HttpResponse:
    film, viewer = film_or_404(request, film_id), request.user
    if request.method != "POST":
        page = page_of(request, lists.holding(film, viewer))
        summaries = lists.summaries(lists.lists_by_id(list(page)))
        context = {"film": film, "page": page, "summaries": summaries, "cards": cards_for(viewer, [film])}
        return render(request, "pages/lists.html", context)
    if not viewer.is_authenticated:
        return redirect_to_login(film.get_absolute_url())
    form = ListingForm(viewer, request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest(_("That list is not one of yours."))
    try:
        level, message = messages.SUCCESS, list_film(viewer, film, form)
    except InputError as error:
        level, message = messages.ERROR, str(error)
    if request.htmx:
        outcome = {"outcome": message, "failed": level == messages.ERROR}
        return render(request, "parts/film_lists.html#section", film_section(viewer, film) | outcome)
    messages.add_message(request, level, message)
    return redirect(film)


def list_film(member: Member, film: Film, form: ListingForm) -> str:
    """Add the film to one of the member's lists or to a new one, or take it out, and say which."""
    if film_list := form.cleaned_data["remove"]:
        lists.remove_film(film_list, film)
        return _("Removed from “%(name)s”.") % {"name": film_list}
    if film_list := form.cleaned_data["add"]:
        lists.add_film(film_list, film)
    else:
        film_list = lists.create_list(
            member, form.data.get("name", ""), private=form.cleaned_data["private"], film=film
        )
    return _("Added to “%(name)s”.") % {"name": film_list}


def film_section(viewer: Viewer, film: Film) -> dict[str, Any]:
    holding = lists.holding(film, viewer)
    context = {"film": film, "holding": lists.lists_by_id(holding[:LISTS_ON_FILM_PAGE]), "holding_count": len(holding)}
    if viewer.is_authenticated:
        context["own_lists"] = lists.own_lists.objects(viewer.pk, film.pk)
    return context
