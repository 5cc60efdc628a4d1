from typing import Any

from django import forms
from django.db import models

from moviesite.catalog.models import FIRST_YEAR, LAST_YEAR, Genre
from moviesite.ratings.explore import decades_in_use, genres_in_use
from moviesite.ratings.models import SCORES
from recommender.engine.classic import Method


class MarkAction(models.TextChoices):
    RATE = "rate"
    CLEAR = "clear"
    WISH = "wish"
    WATCHED = "watched"
    REMOVE = "remove"
    PRIVACY = "privacy"
    HIDE = "hide"
    UNHIDE = "unhide"
    SKIP = "skip"
    UNDO = "undo"


class MarkForm(forms.Form):
    action = forms.ChoiceField(choices=MarkAction, required=False)
    score = forms.IntegerField(min_value=SCORES[0], max_value=SCORES[-1], required=False)
    private = forms.NullBooleanField(widget=forms.TextInput)
    token = forms.CharField(required=False)

    def clean_action(self) -> str:
        return self.cleaned_data["action"] or MarkAction.RATE

    def clean_score(self) -> int | None:
        score: int | None = self.cleaned_data["score"]
        if score is None and self.cleaned_data.get("action") == MarkAction.RATE:
            raise forms.ValidationError("A rating needs a score.")
        return score


class FilmFilterForm(forms.Form):
    """Read from the address bar, where a value that makes no sense is simply not applied."""

    genre = forms.IntegerField(min_value=1, max_value=2**31, required=False)
    decade = forms.IntegerField(min_value=FIRST_YEAR, max_value=LAST_YEAR, required=False)

    @property
    def chosen(self) -> dict[str, Any]:
        self.is_valid()
        return self.cleaned_data

    def genres(self) -> list[Genre]:
        return genres_in_use()

    def decades(self) -> list[int]:
        return decades_in_use()


class SuggestionForm(FilmFilterForm):
    method = forms.ChoiceField(choices=[(method.value, method.value) for method in Method], required=False)
    wished = forms.BooleanField(required=False)
    obscurity = forms.FloatField(min_value=-1, max_value=1, required=False)
