from typing import Any

from django import forms
from django.conf import settings
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.middleware import time_zones
from moviesite.accounts.models import Member
from moviesite.web.forms import ChangesOnly, LinesField


class LongSelect(forms.Select):
    """Django renders two templates for each option, which for hundreds takes longer than the rest of a page."""

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        chosen = self.format_value(value)
        options = format_html_join(
            "",
            '<option value="{}"{}>{}</option>',
            ((key, " selected" * (key in chosen), label) for key, label in self.choices),
        )
        return format_html(
            '<select name="{}"{}>{}</select>', name, flatatt(self.build_attrs(self.attrs, attrs)), options
        )


class SettingsForm(ChangesOnly, forms.ModelForm[Member]):
    language = forms.ChoiceField(
        label=_("Language"), choices=[("", _("As in my browser")), *settings.LANGUAGES], required=False
    )
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        choices=lambda: [
            ("", _("As in my browser")),
            *((zone, zone.replace("_", " ")) for zone in sorted(time_zones())),
        ],
        required=False,
        widget=LongSelect,
        help_text=_("It decides which day a new mark is dated."),
    )

    class Meta:
        model = Member
        fields = ["display_name", "bio", "language", "time_zone", "private_by_default", "opted_out"]
        field_classes = {"bio": LinesField}
        widgets = {"bio": forms.Textarea({"rows": 4})}
        help_texts = {
            "display_name": _("Shown in place of your username."),
            "bio": _("Shown on your page."),
            "private_by_default": _(
                "A private mark shapes your own suggestions, and nobody else ever sees it. "
                "The marks that you have already made stay as they are."
            ),
            "opted_out": _("You are not suggested to anyone and your marks train nothing. You still get suggestions."),
        }
