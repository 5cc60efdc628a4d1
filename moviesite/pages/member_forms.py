"""The forms of a member's pages and of lists."""

import datetime

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member
from moviesite.pages.forms import FilmFilterForm
from moviesite.ratings.history import UNRATED, Selection
from moviesite.ratings.models import MAX_TAG_LENGTH, SCORES, FilmList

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


class ListForm(forms.ModelForm[FilmList]):
    class Meta:
        model = FilmList
        fields = ["name", "description", "private"]
        labels = {"private": _("Private: only you see this list")}
        widgets = {"description": forms.Textarea({"rows": 5})}


class ListingForm(forms.Form):
    """From a film's page: the list to add it to or remove it from. With neither, `name` starts a new list."""

    private = forms.BooleanField(required=False)

    def __init__(self, member: Member, data: QueryDict) -> None:
        super().__init__(data)
        for action in ("add", "remove"):
            self.fields[action] = forms.ModelChoiceField(member.lists.all(), required=False)


class EntryForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ("add", "move", "note", "remove")])
    film = forms.IntegerField()
    position = forms.IntegerField(required=False)

    def clean_position(self) -> int | None:
        position: int | None = self.cleaned_data["position"]
        if position is None and self.cleaned_data.get("action") == "move":
            raise forms.ValidationError("A move needs a position.")
        return position
