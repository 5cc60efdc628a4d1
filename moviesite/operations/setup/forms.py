from django import forms
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import AccessPolicy, SiteName
from moviesite.web.forms import ChangesOnly


class SiteForm(ChangesOnly, forms.Form):
    name = forms.CharField(label=_("The site's name"), max_length=SiteName.LONGEST, required=False)
    sign_up = forms.ChoiceField(label=_("Who may join"), choices=AccessPolicy.SignUp.choices, widget=forms.RadioSelect)
    visitors_may_read = forms.BooleanField(label=_("Visitors may read the site without signing in"), required=False)
    members_may_invite = forms.BooleanField(label=_("Members may make invitation links"), required=False)

    def clean_name(self) -> str:
        """It goes into the subjects of e-mails, which have one line."""
        return " ".join(self.cleaned_data["name"].split())
