from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from moviesite.accounts.requests import MemberRequest
from moviesite.conversation.models import Preferences
from moviesite.conversation.notifications import KEPT_FOR, mark_read, notification_ids, with_details
from moviesite.conversation.preferences import SWITCHES, change_preferences, confirmed_address, site_sends_digests
from moviesite.conversation.wording import describe
from moviesite.core.errors import InputError
from moviesite.pages.navigation import page_of, read_or_post
from moviesite.web.forms import ChangesOnly


class PreferencesForm(ChangesOnly, forms.ModelForm[Preferences]):
    class Meta:
        model = Preferences
        fields = SWITCHES
        help_texts = {
            "reply": _("On your reviews, lists and screenings, and in conversations that you have joined."),
            "mention": _("When a reply has @ and your username."),
            "screening": _("New ones, changes, vote results and reminders."),
            "shared": _("When a list to which you added films is deleted."),
            "digest": _("On Fridays: coming screenings, what the club liked, and new films for you."),
        }

    def __init__(self, *args: Any, offers_digest: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not (offers_digest or self.instance.digest):
            del self.fields["digest"]


@read_or_post
@login_required
def notifications(request: MemberRequest) -> HttpResponse:
    if request.method == "POST":
        mark_read(request.user)
        return redirect("notifications")
    page = page_of(request, notification_ids(request.user))
    shown = [(one, describe(one)) for one in with_details(list(page))]
    if request.method == "GET" and (unread := [one.pk for one, _item in shown if not one.is_read]):
        mark_read(request.user, unread)
    return render(request, "pages/notifications.html", {"page": page, "notifications": shown, "days": KEPT_FOR.days})


@read_or_post
@login_required
def notification_settings(request: MemberRequest) -> HttpResponse:
    member, address = request.user, confirmed_address(request.user)
    posted = request.POST if request.method == "POST" else None
    form = PreferencesForm(
        posted, instance=Preferences.of(member), offers_digest=site_sends_digests() and bool(address)
    )
    if form.is_valid():
        try:
            change_preferences(member, **{name: form.cleaned_data[name] for name in form.changed_data})
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, _("Your settings are saved."))
            return redirect("notification_settings")
    context = {"form": form, "address": address, "site_sends_digests": site_sends_digests()}
    return render(request, "pages/settings_notifications.html", context)


@csrf_exempt
@never_cache
@read_or_post
def unsubscribe(request: HttpRequest) -> HttpResponse:
    """RFC 8058: a mail program posts here with no cookies, and must get no redirect. Link scanners only GET."""
    token = request.GET.get("token", "")
    found = Preferences.objects.filter(token=token) if token.isalnum() else Preferences.objects.none()
    if request.method == "POST":
        found.update(digest=False)
    preferences = found.first()
    return render(request, "pages/unsubscribe.html", {"preferences": preferences}, status=200 if preferences else 404)
