"""The form for a review, dates and tags. Its `shown_` fields hold the values that it opened with."""

import datetime
import hashlib
from itertools import zip_longest
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from moviesite.db.prepared import LARGEST_ID
from moviesite.ratings.models import MAX_REVIEW_LENGTH, Mark, Review
from moviesite.ratings.records import MAX_VIEWINGS, split_tags, tags_of, viewings_of
from moviesite.web.forms import LinesField, with_plain_line_breaks

ADDED_VIEWING = "added"


class DatesField(forms.Field):
    """Any number of date inputs with one name. An empty one is None."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[datetime.date | None]:
        if len(value or []) > MAX_VIEWINGS + 1:
            raise forms.ValidationError(_("A film can have up to %(limit)d viewings.") % {"limit": MAX_VIEWINGS})
        return [forms.DateField(required=False).clean(text) for text in value or []]


def digest(text: str) -> str:
    """The same for a stored text and for what a browser sends back after showing it."""
    return hashlib.sha256(with_plain_line_breaks(text).strip().encode()).hexdigest()[:16]


class RecordForm(forms.Form):
    review_id = forms.IntegerField(min_value=1, max_value=LARGEST_ID, required=False, widget=forms.HiddenInput)
    review = LinesField(
        label=_("Short review"), max_length=MAX_REVIEW_LENGTH, required=False, widget=forms.Textarea({"rows": 4})
    )
    spoiler = forms.BooleanField(label=_("It gives away the plot"), required=False)
    viewing = forms.CharField(label=_("The review is about"), required=False)
    viewings = DatesField(required=False)
    tags = forms.CharField(label=_("Tags, with commas between them"), required=False)
    private = forms.BooleanField(label=_("Private: only you see this mark"), required=False)

    shown_review = forms.CharField(required=False, widget=forms.HiddenInput)
    shown_spoiler = forms.BooleanField(required=False, widget=forms.HiddenInput)
    shown_viewing = forms.DateField(required=False, widget=forms.HiddenInput)
    shown_viewings = DatesField(required=False)
    shown_tags = forms.CharField(required=False, widget=forms.HiddenInput)
    shown_private = forms.BooleanField(required=False, widget=forms.HiddenInput)

    @classmethod
    def showing(cls, mark: Mark | None, review: Review | None, *, private: bool) -> "RecordForm":
        values: dict[str, Any] = {"private": private}
        if mark:
            values |= {"viewings": [day.isoformat() for day in viewings_of(mark)], "tags": ", ".join(tags_of(mark))}
        if review:
            values |= {"spoiler": review.spoiler, "viewing": review.viewing and review.viewing.isoformat()}
        values |= {f"shown_{name}": value for name, value in values.items()}
        if review:
            values |= {"review_id": review.pk, "review": review.text, "shown_review": digest(review.text)}
        return cls(initial=values)

    def clean_tags(self) -> list[str]:
        return split_tags(self.cleaned_data["tags"])

    def clean_shown_tags(self) -> list[str]:
        return split_tags(self.cleaned_data["shown_tags"])

    def clean_viewing(self) -> datetime.date | str | None:
        text: str = self.cleaned_data["viewing"]
        return text if text == ADDED_VIEWING else forms.DateField(required=False).clean(text)

    def date_inputs(self) -> list[tuple[str, str]]:
        """For each, the viewing that it stands for and its value. The last is for a new viewing."""
        shown, values = self["shown_viewings"].value() or [], self["viewings"].value() or []
        return list(zip_longest([*shown, ""], values, fillvalue=""))[: MAX_VIEWINGS + 1]
