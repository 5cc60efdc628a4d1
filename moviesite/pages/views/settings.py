from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe
from django.views.i18n import set_language

from moviesite.accounts.deletion import is_last_admin
from moviesite.accounts.models import Member
from moviesite.accounts.requests import MemberRequest
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.pages.account_forms import SettingsForm
from moviesite.pages.cards import cards_for
from moviesite.pages.confirming import confirmation_form
from moviesite.pages.leaving import leave
from moviesite.pages.navigation import page_of, read_or_post
from moviesite.web.turns import turn
from recommender.models import Dismissal


@read_or_post
@login_required
def settings_page(request: MemberRequest) -> HttpResponse:
    member = Member.objects.get(pk=request.user.pk)  # A copy, which a form with errors may change.
    initial = {"language": member.language or top_bar_language(request)}
    form = SettingsForm(request.POST if request.method == "POST" else None, instance=member, initial=initial)
    if form.is_valid():
        member.save(update_fields=form.changed_data)
        response = redirect("settings")
        if not member.language:
            request.COOKIES.pop(settings.LANGUAGE_COOKIE_NAME, None)
            response.delete_cookie(settings.LANGUAGE_COOKIE_NAME)
        with translation.override(member.language or translation.get_language_from_request(request)):
            messages.success(request, _("Your settings are saved."))
        return response
    return render(request, "pages/settings.html", {"form": form})


def top_bar_language(request: HttpRequest) -> str:
    language = request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME, "")
    return language if language in dict(settings.LANGUAGES) else ""


@require_safe
@login_required
def blocked_members(request: MemberRequest) -> HttpResponse:
    blocks = request.user.blocks.filter(other__is_active=True).select_related("other").order_by("-pk")
    return render(request, "pages/settings_blocked.html", {"page": page_of(request, blocks)})


@require_safe
@login_required
def dismissed_people(request: MemberRequest) -> HttpResponse:
    dismissals = Dismissal.objects.filter(member=request.user, other__is_active=True)
    dismissals = dismissals.exclude(other__in=request.user.blocked_either_way())
    page = page_of(request, dismissals.select_related("other").order_by("-pk"))
    return render(request, "pages/settings_dismissed.html", {"page": page})


@require_safe
@login_required
def hidden_films(request: MemberRequest) -> HttpResponse:
    hidden = request.user.hidden_films.filter(film__in=Film.objects.visible_to(request.user))
    page = page_of(request, hidden.select_related("film").order_by("-pk"))
    cards = cards_for(request.user, (one.film for one in page))
    return render(request, "pages/settings_hidden.html", {"page": page, "cards": cards})


@sensitive_post_parameters()
@read_or_post
@login_required
def delete_account(request: MemberRequest) -> HttpResponse:
    member = request.user
    form = confirmation_form(request.POST if request.method == "POST" else None, member)
    if form.is_valid():
        try:
            with turn(request):
                leave(member)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            logout(request)
            messages.success(request, _("Your account has been deleted."))
            return redirect("home")
    context = {"form": form, "is_last_admin": is_last_admin(member), "mark_count": member.marks.count()}
    return render(request, "pages/settings_delete.html", context)


@require_POST
def switch_language(request: HttpRequest) -> HttpResponse:
    language = request.POST.get("language", "")
    if request.user.is_authenticated and request.user.language and language in dict(settings.LANGUAGES):
        Member.objects.filter(pk=request.user.pk).update(language=language)
    return set_language(request)
