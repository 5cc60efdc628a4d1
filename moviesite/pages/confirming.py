"""How a member confirms a step that cannot be undone."""

from typing import Any

from allauth.account.forms import ReauthenticateForm
from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.accounts.usernames import key_of


class OwnNameForm(forms.Form):
    username = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, *args: Any, user: Member) -> None:
        super().__init__(*args)
        self.member = user

    def clean_username(self) -> str:
        if key_of(self.cleaned_data["username"]) != key_of(self.member.username):
            raise forms.ValidationError(_("That is not your username."))
        return self.member.username


def confirmation_form(data: QueryDict | None, member: Member) -> forms.Form:
    """One who joined through OpenID Connect may have no password."""
    form: forms.Form = (ReauthenticateForm if member.has_usable_password() else OwnNameForm)(data, user=member)
    return form
