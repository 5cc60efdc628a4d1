"""Choosing the picture and the favourite films of one's own page."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.utils.text import format_lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from moviesite.accounts.avatars import remove_avatar, set_avatar
from moviesite.accounts.requests import MemberRequest
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.db.prepared import in_order
from moviesite.files.pictures import LIMITS
from moviesite.pages.navigation import film_or_404, id_from, read_or_post
from moviesite.pages.notices import refuse
from moviesite.pages.views.search import found_films, search_query
from moviesite.ratings import favourites
from moviesite.ratings.history import ORDERS
from moviesite.ratings.models import MAX_FAVOURITES
from moviesite.web.turns import turn

FILMS_OFFERED = 8
ACTIONS = {
    "add": favourites.add_favourite,
    "remove": favourites.remove_favourite,
    "first": favourites.put_favourite_first,
}
ADVICE = gettext_lazy(
    "JPEG, PNG, WebP, AVIF, GIF, BMP or TIFF, up to {megabytes} MB and {megapixels} million pixels. "
    "Its middle is kept, without the photo's place, date or other details."
)


class AvatarForm(forms.Form):
    picture = forms.FileField(
        label=gettext_lazy("Choose a picture"),
        help_text=format_lazy(ADVICE, **LIMITS),
        widget=forms.FileInput({"accept": "image/*"}),
    )


@read_or_post
@login_required
def edit_avatar(request: MemberRequest) -> HttpResponse:
    if "remove" in request.POST:
        remove_avatar(request.user)
        messages.success(request, _("Your picture is removed."))
        return redirect("edit_avatar")
    form = AvatarForm(request.POST, request.FILES) if request.method == "POST" else AvatarForm()
    if form.is_valid():
        try:
            with turn(request):
                set_avatar(request.user, form.cleaned_data["picture"])
        except InputError as error:
            form.add_error("picture", str(error))
        else:
            messages.success(request, _("Your picture is saved."))
            return redirect("edit_avatar")
    return render(request, "pages/settings_avatar.html", {"form": form})


@read_or_post
@login_required
def edit_favourites(request: MemberRequest) -> HttpResponse:
    if request.method == "POST":
        return change_favourites(request)
    member, query = request.user, search_query(request)
    chosen = favourites.favourites_of(member, member)
    if query:
        film_ids = found_films(member, query)[:FILMS_OFFERED]
    else:
        best = member.marks.rated().exclude(film__in=chosen).order_by(*ORDERS["highest"])
        film_ids = list(best.values_list("film", flat=True)[:FILMS_OFFERED])
    context = {
        "chosen": chosen,
        "hidden": favourites.hidden_from_others(member),
        "room": range(MAX_FAVOURITES - len(chosen)),
        "query": query,
        "offered": in_order(Film, film_ids),
    }
    return render(request, "pages/settings_favourites.html", context)


def change_favourites(request: MemberRequest) -> HttpResponse:
    if (change := ACTIONS.get(request.POST.get("action", ""))) is None:
        return HttpResponseBadRequest()
    try:
        change(request.user, film_or_404(request, id_from(request.POST.get("film", ""))))
    except InputError as error:
        return refuse(request, str(error), request.get_full_path())
    return redirect("edit_favourites")
