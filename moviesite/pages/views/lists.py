"""Lists as wholes: finding, making and deleting them, and the film page's section."""

from dataclasses import dataclass
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from moviesite.accounts.models import Member, Viewer
from moviesite.accounts.requests import MemberRequest, SiteRequest
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.pages.cards import cards_for
from moviesite.pages.member_forms import ListForm, ListingForm
from moviesite.pages.navigation import film_or_404, page_of, read_or_post
from moviesite.pages.notices import notify
from moviesite.pages.views.search import search_query
from moviesite.ratings import deleted_lists, lists
from moviesite.ratings.models import FilmList

LISTS_ON_FILM_PAGE = 5
# The session remembers where a film stood in a list, so that taking it out and adding it again keeps its place.
PLACES, PLACES_REMEMBERED = "places_in_lists", 50


@dataclass(frozen=True)
class Outcome:
    """What came of a click in the film page's section."""

    message: str
    failed: bool = False
    undo: dict[str, Any] | None = None
    noted_in: FilmList | None = None  # The film stays in this list until the member agrees to lose `note`.
    note: str = ""


@require_safe
def public_lists(request: SiteRequest) -> HttpResponse:
    query = search_query(request)
    found = FilmList.objects.visible_to(request.user).public().worth_showing()
    found = found.pinned_first().select_related("member")
    page = page_of(request, lists.mentioning(query, found) if query else found)
    shown = found.filter(pk__in=list(page)) if query else page
    return render(request, "pages/lists.html", {"query": query, "page": page, "summaries": lists.summaries(shown)})


@read_or_post
@login_required
def edit_list(request: MemberRequest, list_id: int | None = None) -> HttpResponse:
    member = request.user
    film_list = None if list_id is None else get_object_or_404(member.lists, pk=list_id)
    posted = request.POST if request.method == "POST" else None
    form = ListForm(posted, instance=film_list, initial={} if film_list else {"private": member.private_by_default})
    if form.is_valid():
        try:
            if film_list:
                lists.change_list(film_list, **{name: form.cleaned_data[name] for name in form.changed_data})
            if form.kept_both_descriptions:
                messages.warning(request, _("The description had changed in another tab, so both versions are kept."))
            return redirect(film_list or lists.create_list_once(member, **form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
    context = {"film_list": film_list, "form": form, "most_lists": lists.MAX_LISTS, "most_films": lists.MAX_FILMS}
    return render(request, "pages/list_edit.html", context)


@read_or_post
@login_required
def delete_list(request: MemberRequest, list_id: int) -> HttpResponse:
    film_list = get_object_or_404(request.user.lists, pk=list_id)
    if request.method != "POST":
        contributed = film_list.entries.contributed()
        context = {
            "film_list": film_list,
            "size": film_list.entries.count(),
            "notes": film_list.entries.belonging_to(request.user).exclude(note="").count(),
            "contributed": contributed.count(),
            "contributors": Member.objects.visible_to(request.user).filter(pk__in=contributed.values("added_by")),
            "can_undo": deleted_lists.signed_copy(film_list) is not None,
        }
        return render(request, "pages/list_delete.html", context)
    message = _("“%(name)s” is deleted.") % {"name": film_list}
    copy = deleted_lists.delete_list(film_list)
    notify(request, message, url=reverse("restore_list"), undo={"copy": copy} if copy else None)
    return redirect("member_lists", request.user.username)


@require_POST
@login_required
def restore_list(request: MemberRequest) -> HttpResponse:
    try:
        return redirect(deleted_lists.restore_list(request.user, request.POST.get("copy", "")))
    except InputError as error:
        messages.error(request, str(error))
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
        outcome = list_film(cast("MemberRequest", request), film, form)
    except InputError as error:
        outcome = Outcome(str(error), failed=True)
    if request.htmx:
        return render(request, "parts/film_lists.html#section", film_section(viewer, film) | {"outcome": outcome})
    if outcome.noted_in:
        return render(request, "pages/list_discard.html", {"film": film, "outcome": outcome})
    level = messages.ERROR if outcome.failed else messages.SUCCESS
    notify(request, outcome.message, level=level, url=request.path, undo=outcome.undo)
    return redirect(film)


def list_film(request: MemberRequest, film: Film, form: ListingForm) -> Outcome:
    """Add the film to one of the member's lists or to a new one, or take it out."""
    chosen, member = form.cleaned_data, request.user
    if film_list := chosen["remove"]:
        if found := lists.remove_unless_noted(film_list, film, by=member):
            note, place = found
            if note:
                message = _("Removing it from “%(name)s” also removes your note:") % {"name": film_list}
                return Outcome(message, noted_in=film_list, note=note)
            remember_place(request, film_list, film, place)
        return Outcome(_("Removed from “%(name)s”.") % {"name": film_list})
    if film_list := chosen["discard"]:
        lists.check_author(lists.entry_for(film_list, film), member)
        removed = lists.remove_film(film_list, film, by=member)
        remember_place(request, film_list, film, removed["position"])
        message = _("Removed from “%(name)s”, with your note.") % {"name": film_list}
        return Outcome(message, undo={"add": film_list.pk, "note": removed["note"]})
    if film_list := chosen["add"]:
        lists.put_back(film_list, film, note=chosen["note"], position=recall_place(request, film_list, film), by=member)
    else:
        name = form.data.get("name", "")
        film_list = lists.create_list_once(request.user, name, private=chosen["private"], film=film)
    return Outcome(_("Added to “%(name)s”.") % {"name": film_list})


def remember_place(request: MemberRequest, film_list: FilmList, film: Film, place: int) -> None:
    places = request.session.get(PLACES, {}) | {f"{film_list.pk} {film.pk}": place}
    request.session[PLACES] = dict(list(places.items())[-PLACES_REMEMBERED:])


def recall_place(request: MemberRequest, film_list: FilmList, film: Film) -> int | None:
    place: int | None = request.session.get(PLACES, {}).pop(f"{film_list.pk} {film.pk}", None)
    if place:
        request.session.modified = True
    return place


def film_section(viewer: Viewer, film: Film) -> dict[str, Any]:
    holding = lists.holding(film, viewer)
    context = {"film": film, "holding": lists.lists_by_id(holding[:LISTS_ON_FILM_PAGE]), "holding_count": len(holding)}
    if viewer.is_authenticated:
        context["own_lists"] = lists.lists_to_add_to.objects(viewer.pk, film.pk, viewer.blocked_either_way())
    return context
