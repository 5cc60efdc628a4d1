from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.accounts.requests import MemberRequest
from moviesite.pages.cards import cards_for
from moviesite.pages.navigation import film_or_404, on_this_site, read_or_post
from moviesite.pages.record_forms import RecordForm
from moviesite.ratings.models import Mark
from moviesite.ratings.records import own_tags, public_tags, tags_of, viewings_of
from moviesite.ratings.services import find_mark, write_record

TAGS_OFFERED = 8


@read_or_post
@login_required
def edit_mark(request: MemberRequest, film_id: int) -> HttpResponse:
    film, member = film_or_404(request, film_id), request.user
    mark = find_mark(member, film)
    form = RecordForm(request.POST if request.method == "POST" else None, initial=initial_record(member, mark))
    back = on_this_site(request, request.POST.get("next") or request.GET.get("next", ""), film.get_absolute_url())
    if form.is_valid():
        write_record(member, film, **form.cleaned_data)
        messages.success(request, _("Your mark of %(film)s is saved.") % {"film": film.title})
        return HttpResponseRedirect(back)
    offered = dict.fromkeys([*own_tags(member, limit=TAGS_OFFERED), *public_tags(film, limit=TAGS_OFFERED)])
    context = {
        "film": film,
        "mark": mark,
        "form": form,
        "back": back,
        "offered_tags": offered,
        "today": timezone.localdate(),
    }
    if request.htmx:
        return render(request, "pages/edit_mark.html#form", context)
    return render(request, "pages/edit_mark.html", context | {"cards": cards_for(member, [film])})


def initial_record(member: Member, mark: Mark | None) -> dict[str, object]:
    if mark is None:
        return {"viewings": [timezone.localdate()], "private": member.private_by_default}
    return {
        "viewings": viewings_of(mark),
        "review": mark.review,
        "spoiler": mark.spoiler,
        "tags": ", ".join(tags_of(mark)),
        "private": mark.private,
    }
