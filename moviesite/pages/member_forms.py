"""The forms of a member's pages and of lists."""

import datetime
from typing import cast

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member
from moviesite.pages.forms import FilmFilterForm
from moviesite.ratings.history import UNRATED, Selection
from moviesite.ratings.lists import both_versions
from moviesite.ratings.models import MAX_TAG_LENGTH, SCORES, FilmList
from moviesite.web.forms import ChangesOnly, InitialDigestField, LinesField

ORDER_NAMES = {
    "latest": _("Latest first"),
    "earliest": _("Earliest first"),
    "highest": _("Most stars"),
    "lowest": _("Fewest stars"),
    "newest": _("Newest films"),
    "oldest": _("Oldest films"),
    "acclaimed": _("Site score"),
}
WISH_ORDER_NAMES = {order: name for order, name in ORDER_NAMES.items() if order not in ("highest", "lowest")}


class SelectionForm(FilmFilterForm):
    score = forms.IntegerField(min_value=UNRATED, max_value=SCORES[-1], required=False)
    tag = forms.CharField(max_length=MAX_TAG_LENGTH, required=False)
    private = forms.BooleanField(required=False)
    order = forms.ChoiceField(choices=ORDER_NAMES, required=False)

    def selection(self) -> Selection:
        return Selection(**{name: value for name, value in self.chosen.items() if value not in (None, "")})


class PeriodForm(forms.Form):
    year = forms.IntegerField(min_value=datetime.MINYEAR, max_value=datetime.MAXYEAR, required=False)
    month = forms.IntegerField(min_value=1, max_value=12, required=False)

    def period(self) -> tuple[int | None, int | None]:
        self.is_valid()
        return self.cleaned_data.get("year"), self.cleaned_data.get("month")


class ListForm(ChangesOnly, forms.ModelForm[FilmList]):
    class Meta:
        model = FilmList
        fields = ["name", "description", "private"]
        labels = {"private": _("Private: only you see this list")}
        widgets = {"description": forms.Textarea({"rows": 5})}
        field_classes = {"description": LinesField}

    kept_both_descriptions = False

    def clean_description(self) -> str:
        """If another tab has changed it too, neither version is lost."""
        typed: str = self.cleaned_data["description"]
        field = cast("InitialDigestField", self["description"])
        shown = self.data.get(field.html_initial_name)
        if field.is_untouched or shown in (None, field.digest(field.initial)):
            return typed
        both = both_versions(field.initial or "", typed)
        self.kept_both_descriptions = both != typed
        return both


class ListingForm(forms.Form):
    """From a film's page: the list to add it to or remove it from. With neither, `name` starts a new list.

    `remove` leaves a film that has a note, and `discard` takes both. Its Undo adds the film with the `note`.
    """

    private = forms.BooleanField(required=False)
    note = LinesField(required=False)

    def __init__(self, member: Member, data: QueryDict) -> None:
        super().__init__(data)
        for action in ("add", "remove", "discard"):
            self.fields[action] = forms.ModelChoiceField(FilmList.objects.editable_by(member), required=False)


class EntryForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ("add", "move", "note", "remove", "restore")])
    film = forms.IntegerField(min_value=1)
    position = forms.IntegerField(required=False)
    note = LinesField(required=False)
    copy = forms.CharField(required=False)  # for putting back another member's film
    shown = LinesField(required=False, strip=False)  # the note as it was when the page was rendered

    def clean_position(self) -> int | None:
        position: int | None = self.cleaned_data["position"]
        if position is None and self.cleaned_data.get("action") == "move":
            raise forms.ValidationError("A move needs a position.")
        return position
