from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.views.decorators.http import require_http_methods, require_POST
from django.views.i18n import set_language

from moviesite.accounts.models import Member
from moviesite.accounts.requests import MemberRequest
from moviesite.pages.account_forms import SettingsForm
from recommender.models import Dismissal


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def settings_page(request: MemberRequest) -> HttpResponse:
    member = Member.objects.get(pk=request.user.pk)  # A copy, which a form with errors may change.
    form = SettingsForm(request.POST if request.method == "POST" else None, instance=member)
    if form.is_valid():
        form.save()
        with translation.override(member.language or translation.get_language_from_request(request)):
            messages.success(request, translation.gettext("Your settings are saved."))
        return redirect("settings")
    context = {
        "form": form,
        "blocks": member.blocks.select_related("other").order_by("-pk"),
        "dismissals": Dismissal.objects.filter(member=member).select_related("other").order_by("-pk"),
        "hidden_films": member.hidden_films.select_related("film").order_by("-pk"),
    }
    return render(request, "pages/settings.html", context)


@require_POST
def switch_language(request: HttpRequest) -> HttpResponse:
    language = request.POST.get("language", "")
    if request.user.is_authenticated and request.user.language and language in dict(settings.LANGUAGES):
        Member.objects.filter(pk=request.user.pk).update(language=language)
    return set_language(request)
