from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.middleware import time_zones
from moviesite.accounts.models import Member


class SettingsForm(forms.ModelForm[Member]):
    language = forms.ChoiceField(
        label=_("Language"), choices=[("", _("As in my browser")), *settings.LANGUAGES], required=False
    )
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        choices=lambda: [("", _("As in my browser")), *((zone, zone) for zone in sorted(time_zones()))],
        required=False,
    )

    class Meta:
        model = Member
        fields = ["display_name", "language", "time_zone", "private_by_default", "opted_out"]
        help_texts = {
            "private_by_default": _("A private mark shapes your own suggestions, and nobody else ever sees it."),
            "opted_out": _("You are not suggested to anyone and your marks train nothing. You still get suggestions."),
        }
