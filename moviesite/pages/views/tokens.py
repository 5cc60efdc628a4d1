from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from moviesite.accounts.models import Token
from moviesite.accounts.requests import MemberRequest
from moviesite.accounts.tokens import make_token
from moviesite.core.errors import InputError
from moviesite.pages.navigation import id_from, read_or_post


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name", "read_only"]
        labels = {"name": _("What it is for"), "read_only": _("Read-only: it cannot change your marks")}


@read_or_post
@login_required
def tokens(request: MemberRequest) -> HttpResponse:
    """A new secret is shown in the reply itself: a redirect would have to store it somewhere."""
    form, secret = TokenForm(request.POST if request.method == "POST" else None), ""
    if form.is_valid():
        # The CSRF token differs for each page load, but is the same in both requests of a double click.
        seed = request.POST.get("csrfmiddlewaretoken", "")
        try:
            secret, form = make_token(request.user, **form.cleaned_data, seed=seed), TokenForm()
        except InputError as error:
            form.add_error("name", str(error))
    context = {"form": form, "secret": secret, "tokens": request.user.tokens.order_by("-pk")}
    return render(request, "pages/settings_tokens.html", context)


@require_POST
@login_required
def revoke_token(request: MemberRequest) -> HttpResponse:
    if request.user.tokens.filter(pk=id_from(request.POST.get("token", ""))).delete()[0]:
        messages.success(request, _("The token is revoked."))
    return redirect("tokens")
