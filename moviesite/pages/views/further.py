"""“Look further”. Both views take a POST, so that no link, crawler or prefetch sends a search to Wikidata."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from moviesite.accounts.requests import MemberRequest
from moviesite.catalog.models import Film
from moviesite.catalog.names import in_readers_language
from moviesite.core.errors import InputError
from moviesite.imports.rows import FilmRow
from moviesite.pages.navigation import read_or_post
from moviesite.pages.views.search import search_query
from moviesite.sources.wikidata import further


@read_or_post
@login_required
def look_further(request: MemberRequest) -> HttpResponse:
    """A GET, as after a change of language, only offers the button again."""
    query = " ".join(search_query(request).split())
    context: dict[str, object] = {"query": query, "site_query": query}
    if request.method == "POST" and query:
        try:
            rows = further.look_further(request.user.pk, query)
        except InputError as error:
            context["error"] = str(error)
        else:
            context |= {"was_asked": True, "found": [shown(number, row) for number, row in rows.items()]}
    return render(request, "pages/look_further.html", context)


def shown(number: str, row: FilmRow) -> dict[str, object]:
    title = in_readers_language(row.title.english or row.original_title, row.title.chinese)
    names = (in_readers_language(*name) for name in (*row.countries[:1], *row.directors[:2], *row.cast[:2]))
    facts = [row.year, Film.Kind.SERIES.label if row.kind == Film.Kind.SERIES else "", *names]
    return {
        "number": number,
        "title": title,
        "second_title": "" if row.original_title == title else row.original_title,
        "facts": " / ".join(str(fact) for fact in facts if fact),
        "film": further.film_here(row),
    }


@require_POST
@login_required
def add_found_film(request: MemberRequest) -> HttpResponse:
    try:
        film = further.add_from_wikidata(request.user.pk, request.POST.get("item", ""))
    except InputError as error:
        messages.error(request, str(error))
        return redirect(reverse("look_further", query={"q": search_query(request)}))
    messages.success(request, _("Thank you. The film has been added."))
    return redirect(film)
