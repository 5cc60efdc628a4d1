"""The forms with which a member corrects a film."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from moviesite.catalog.models import Film
from moviesite.catalog.names import letters_of
from moviesite.web.forms import ChangesOnly

LONGEST_NAME = 100
LINK = re.compile(r"://|www\.", re.IGNORECASE)


class OwnFilmForm(ChangesOnly, forms.ModelForm[Film]):
    class Meta:
        model = Film
        fields = ["title_zh", "title_en", "original_title", "year", "minutes", "kind"]


class NameForm(forms.Form):
    name = forms.CharField(label=_("The missing name"), max_length=LONGEST_NAME)
    title_field = forms.ChoiceField(label=_("What kind of name it is"), required=False)

    def __init__(self, data: Any, film: Film) -> None:
        super().__init__(data)
        titles = {"title_zh": _("Chinese title"), "title_en": _("English title")}
        missing = [(field, label) for field, label in titles.items() if not getattr(film, field)]
        field = self.fields["title_field"]
        assert isinstance(field, forms.ChoiceField)
        # An older tab may offer a title that has been filled since. The name then waits for an admin.
        field.choices = [*(titles.items() if data else missing), ("", _("Another name"))]
        self.initial["title_field"] = missing[0][0] if missing else ""

    def clean_name(self) -> str:
        name = " ".join(self.cleaned_data["name"].split())
        if LINK.search(name) or not letters_of(name) or not name.isprintable():
            raise forms.ValidationError(_("Give a name, with no link."))
        return name
