import datetime
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from moviesite.ratings.models import MAX_REVIEW_LENGTH
from moviesite.ratings.records import check_tags, check_viewings, split_tags


class ViewingsField(forms.Field):
    """Any number of date inputs with one name. An empty one counts for nothing."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[datetime.date]:
        dates = [forms.DateField().clean(text) for text in value or [] if text]
        check_viewings(dates)
        return dates


class LinesField(forms.CharField):
    """Browsers send a line break as two characters, but count it as one."""

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class RecordForm(forms.Form):
    viewings = ViewingsField(required=False)
    review = LinesField(
        label=_("Short review"), max_length=MAX_REVIEW_LENGTH, required=False, widget=forms.Textarea({"rows": 4})
    )
    spoiler = forms.BooleanField(label=_("It gives away the plot"), required=False)
    tags = forms.CharField(label=_("Tags, with commas between them"), required=False)
    private = forms.BooleanField(label=_("Private: only you see this mark"), required=False, show_hidden_initial=True)

    def clean_tags(self) -> list[str]:
        tags = split_tags(self.cleaned_data["tags"])
        check_tags(tags)
        return tags

    def clean(self) -> dict[str, Any]:
        # Left as it was drawn, the box says nothing: the mark may have been hidden since.
        return self.cleaned_data | ({} if "private" in self.changed_data else {"private": None})

    def viewing_values(self) -> list[str]:
        return [str(value) for value in self["viewings"].value() or [] if value]
