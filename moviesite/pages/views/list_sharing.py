"""A list's editors, and its pin."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from moviesite.accounts import usernames
from moviesite.accounts.models import Member
from moviesite.accounts.requests import MemberRequest
from moviesite.core.errors import InputError
from moviesite.pages.navigation import id_from, read_or_post
from moviesite.ratings import lists, shared_lists
from moviesite.ratings.models import FilmList

NAMES_OFFERED = 200


class EditorForm(forms.Form):
    username = forms.CharField(
        label=gettext_lazy("Username"),
        max_length=usernames.MAX_LENGTH + len("@"),
        widget=forms.TextInput({"list": "members", "autocomplete": "off"}),
    )


@read_or_post
@login_required
def list_editors(request: MemberRequest, list_id: int) -> HttpResponse:
    owner, action = request.user, request.POST.get("action", "")
    film_list = get_object_or_404(owner.lists, pk=list_id)
    form = EditorForm(request.POST if action == "add" else None)
    try:
        if form.is_valid():
            shared_lists.add_editor(film_list, form.cleaned_data["username"])
        elif action in ("open", "close"):
            lists.change_list(film_list, everyone_edits=action == "open")
        elif action == "remove":
            shared_lists.remove_editor(film_list, id_from(request.POST.get("editor", "")))
        elif request.method == "POST" and not form.is_bound:
            raise BadRequest
    except InputError as error:
        if form.is_bound:
            form.add_error("username", str(error))
        else:
            messages.error(request, str(error))
    if request.method == "POST" and not form.errors:
        return redirect("list_editors", list_id)
    editors = shared_lists.editors_of(film_list, owner)
    others = Member.objects.visible_to(owner).exclude(pk__in=[one.pk for one in (owner, *editors)])
    # A club's members all fit in the menu. On a large site it offers those whom the owner follows.
    if others[NAMES_OFFERED:].exists():
        others = others.filter(follows_received__member=owner)
    context = {"film_list": film_list, "form": form, "editors": editors, "most": shared_lists.MAX_EDITORS}
    return render(
        request, "pages/list_editors.html", context | {"offered": others.order_by("username")[:NAMES_OFFERED]}
    )


@require_POST
@login_required
def leave_list(request: MemberRequest, list_id: int) -> HttpResponse:
    film_list = get_object_or_404(FilmList.objects.visible_to(request.user), pk=list_id)
    shared_lists.remove_editor(film_list, request.user.pk)
    messages.success(request, _("You are no longer one of this list's editors. The films that you added stay."))
    return redirect(film_list)


@require_POST
@login_required
def pin_list(request: MemberRequest, list_id: int) -> HttpResponse:
    film_list = get_object_or_404(FilmList.objects.visible_to(request.user).public(), pk=list_id)
    if not shared_lists.may_pin(request.user):
        raise PermissionDenied
    shared_lists.set_pinned(FilmList.objects.filter(pk=list_id), pinned=request.POST.get("action") == "pin")
    return redirect(film_list)
