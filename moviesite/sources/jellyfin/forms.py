import re
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.utils.translation import gettext_lazy as _

from moviesite.sources.jellyfin.models import LONGEST_NAME, LONGEST_URL

# An address copied from a browser goes on into Jellyfin's web app.
WEB_APP = re.compile(r"(/web(/(index\.html)?)?|/)?(#.*)?$")


class AddressField(forms.CharField):
    """Django's `URLField` refuses a host without a dot, such as a container's name."""

    widget = forms.URLInput

    def clean(self, value: Any) -> str:
        typed: str = super().clean(value)
        url = WEB_APP.sub("", typed, count=1)
        if typed and not is_plain_address(url):
            raise forms.ValidationError(
                _("Give an address that starts with http:// or https://, with no password or “?”.")
            )
        return url


def is_plain_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return is_web and url.isprintable() and not re.search(r"[\s@?\\]", url)


class ServerForm(forms.Form):
    url = AddressField(label=_("Jellyfin's address"), max_length=LONGEST_URL, help_text=_("As this site reaches it."))
    key = forms.RegexField(
        r"^[0-9A-Za-z_-]+\Z",
        label=_("API key"),
        max_length=LONGEST_NAME,
        required=False,
        strip=True,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("Make one in Jellyfin's dashboard. It is never shown again, and an empty field keeps it."),
        error_messages={"invalid": _("A key has only letters and digits.")},
    )
    public_url = AddressField(
        label=_("Address for members"),
        max_length=LONGEST_URL,
        required=False,
        help_text=_("Only if they open Jellyfin at another address."),
    )
