"""A list's own page. Its changes are posted to the same URL, which lets htmx follow the redirect back."""

from dataclasses import dataclass, replace
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, HttpResponseBadRequest, HttpResponseRedirect
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect

from moviesite.accounts.requests import MemberRequest, SiteRequest
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.pages.browsing import scored_cards
from moviesite.pages.cards import Card, cards_by_id
from moviesite.pages.member_forms import EntryForm
from moviesite.pages.navigation import ROWS_PER_PAGE, film_or_404, page_of, read_or_post
from moviesite.pages.notices import notify, refuse
from moviesite.pages.views.search import found_films, search_query
from moviesite.ratings import lists, shared_lists
from moviesite.ratings.models import FilmList

RESULTS_SHOWN = 6
OTHER_LISTS_SHOWN = 5


@dataclass(kw_only=True)
class EntryCard(Card):
    credit: shared_lists.Credit


@read_or_post
def list_page(request: SiteRequest, list_id: int) -> HttpResponse:
    if request.method == "POST":
        return change_entry(request, list_id)  # type: ignore[arg-type]
    viewer = request.user
    film_list = get_object_or_404(FilmList.objects.visible_to(viewer).select_related("member"), pk=list_id)
    is_own = film_list.member == viewer
    may_edit, entries = shared_lists.may_edit(film_list, viewer), lists.entries_seen(film_list, viewer.pk)
    ranks = {film_id: rank for rank, film_id in enumerate(entries.values_list("film", flat=True), 1)}
    context: dict[str, Any] = {"film_list": film_list, "is_own": is_own, "size": len(ranks), "most": lists.MAX_FILMS}
    context["may_edit"] = may_edit
    if may_edit and (query := search_query(request)):
        found = cards_by_id(viewer, found_films(request.user, query)[:RESULTS_SHOWN])
        for card in found:
            card.rank = ranks.get(card.film.pk)
        context |= {"query": query, "found": found}
    if request.htmx.target == "found":
        return render(request, "pages/list.html#found", context)
    unseen = bool(request.GET.get("unseen"))
    watched = lists.watched_in(film_list, viewer) if unseen and viewer.is_authenticated else set()
    page = page_of(request, [film_id for film_id in ranks if film_id not in watched])
    credits = shared_lists.credits(entries.filter(film__in=list(page)), viewer)
    cards = [
        EntryCard(**vars(replace(card, rank=ranks[card.film.pk])), credit=credits[card.film.pk])
        for card in scored_cards(viewer, list(page))
        if card.film.pk in credits  # Another editor may just have removed it.
    ]
    others = film_list.member.lists.visible_to(viewer).exclude(pk=list_id).latest_first()[:OTHER_LISTS_SHOWN]
    context |= {"page": page, "cards": cards, "unseen": unseen, "others": others}
    editors = shared_lists.editors_of(film_list, viewer)
    is_shared = bool(editors) or film_list.everyone_edits or film_list.entries.contributed().exists()
    context |= {"editors": editors, "is_shared": is_shared, "may_pin": shared_lists.may_pin(viewer)}
    return render(request, "pages/list.html", context)


@login_required
def change_entry(request: MemberRequest, list_id: int) -> HttpResponse:
    member = request.user
    film_list, form = get_object_or_404(FilmList.objects.editable_by(member), pk=list_id), EntryForm(request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest()
    action, position = form.cleaned_data["action"], form.cleaned_data["position"]
    query, fragment = request.GET.copy(), ""
    try:
        if action == "restore":
            lists.restore_film(film_list, form.cleaned_data["copy"], position=position)
            return HttpResponseRedirect(request.get_full_path())
        film = film_or_404(request, form.cleaned_data["film"])
        if action == "add":
            lists.put_back(film_list, film, note=form.cleaned_data["note"], position=position, by=member)
        elif action == "remove":
            remove_entry(request, film_list, film)
        else:
            if action == "move":
                lists.move_film(film_list, film, position, by=member)
            else:
                save_note(request, film_list, film, form.cleaned_data["note"], form.cleaned_data["shown"])
            # The page follows the film. htmx keeps the focus itself, and the fragment does so without it.
            query["page"] = str((lists.place_of(lists.entry_for(film_list, film), member) - 1) // ROWS_PER_PAGE + 1)
            query.pop("unseen", None)
            fragment = f"#entry-{film.pk}"
    except InputError as error:
        return refuse(request, str(error), request.get_full_path())
    url = f"{request.path}?{query.urlencode()}".removesuffix("?")
    # Messages stand at the top of the page, outside the part that htmx replaces.
    if len(messages.get_messages(request)):
        return HttpResponseClientRedirect(url) if request.htmx else HttpResponseRedirect(url)
    return HttpResponseRedirect(url if request.htmx else url + fragment)


def remove_entry(request: MemberRequest, film_list: FilmList, film: Film) -> None:
    removed = lists.remove_film(film_list, film, by=request.user)
    message = (
        _("%(film)s and your note are out of the list.") if removed.get("note") else _("%(film)s is out of the list.")
    )
    undo = {"action": "restore" if "copy" in removed else "add", "film": film.pk} | removed
    notify(request, message % {"film": film.title}, url=request.get_full_path(), undo=undo)


def save_note(request: MemberRequest, film_list: FilmList, film: Film, note: str, shown: str) -> None:
    names = {"film": film.title}
    if not lists.set_note(film_list, film, note, shown=shown, by=request.user):
        if note:
            message = _("Your note on %(film)s had changed in another tab, so both versions are kept.")
        else:
            message = _("Your note on %(film)s had changed in another tab, so it was not removed.")
        messages.warning(request, message % names)
    elif shown and not note:
        undo = {"action": "note", "film": film.pk, "note": shown}
        notify(request, _("Your note on %(film)s is removed.") % names, url=request.get_full_path(), undo=undo)
