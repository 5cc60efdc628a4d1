from typing import Any

from django import forms
from django.db import models

from moviesite.catalog.models import FIRST_YEAR, LAST_YEAR, Genre
from moviesite.db.prepared import LARGEST_ID
from moviesite.ratings.explore import decades_in_use, genres_in_use
from moviesite.ratings.models import SCORES
from recommender.engine.classic import Method


class MarkAction(models.TextChoices):
    RATE = "rate"
    CLEAR = "clear"
    WISH = "wish"
    DROP_WISH = "drop_wish"
    WATCHED = "watched"
    DROP_WATCHED = "drop_watched"
    SEEN_TODAY = "seen_today"
    REMOVE_VIEWING = "remove_viewing"
    DELETE_REVIEW = "delete_review"
    # Not "remove", which a page left open since an older version sends when Wish or Watched is switched off.
    REMOVE_MARK = "remove_mark"
    LOCK = "lock"
    UNLOCK = "unlock"
    LOCK_REVIEW = "lock_review"
    UNLOCK_REVIEW = "unlock_review"
    HIDE = "hide"
    UNHIDE = "unhide"
    SKIP = "skip"
    UNDO = "undo"


class MarkForm(forms.Form):
    NEEDED_FIELD = {
        MarkAction.RATE: "score",
        MarkAction.REMOVE_VIEWING: "date",
        MarkAction.DELETE_REVIEW: "review_id",
        MarkAction.LOCK_REVIEW: "review_id",
        MarkAction.UNLOCK_REVIEW: "review_id",
        MarkAction.UNDO: "undo_id",
    }

    action = forms.ChoiceField(choices=MarkAction, required=False)
    score = forms.IntegerField(min_value=SCORES[0], max_value=SCORES[-1], required=False)
    private = forms.NullBooleanField(widget=forms.TextInput)
    date = forms.DateField(required=False)
    review_id = forms.IntegerField(min_value=1, max_value=LARGEST_ID, required=False)
    undo_id = forms.IntegerField(min_value=1, max_value=LARGEST_ID, required=False)
    contents = forms.CharField(max_length=200, required=False)  # what the member was told would go with the mark

    def clean_action(self) -> str:
        return self.cleaned_data["action"] or MarkAction.RATE

    def clean(self) -> None:
        needed = None if self.errors else self.NEEDED_FIELD.get(self.cleaned_data["action"])
        if needed and self.cleaned_data[needed] is None:
            self.add_error(needed, self.fields[needed].error_messages["required"])


class FilmFilterForm(forms.Form):
    """Read from the query string. An invalid value is not applied."""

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
    series = forms.BooleanField(required=False)
    in_library = forms.BooleanField(required=False)
    wished = forms.BooleanField(required=False)
    obscurity = forms.FloatField(min_value=-1, max_value=1, required=False)
