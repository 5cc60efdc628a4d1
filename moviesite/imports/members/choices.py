"""What a member may say about their file before it is imported."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from moviesite.imports.models import ENCODING_CHOICES, HistoryImport
from moviesite.imports.readers.cells import DateOrder

AS_IN_FILE = ("", _("As the file says"))
PRIVATE, PUBLIC, STATED = "private", "public", "stated"


class ChoicesForm(forms.Form):
    scale = forms.TypedChoiceField(
        label=_("Ratings"),
        choices=[AS_IN_FILE, (5, _("Out of 5")), (10, _("Out of 10"))],
        coerce=int,
        empty_value=None,
        required=False,
    )
    dates = forms.ChoiceField(
        label=_("Dates"),
        choices=[
            AS_IN_FILE,
            (DateOrder.DAY_FIRST.value, _("Day first: 3/4 is 3 April")),
            (DateOrder.MONTH_FIRST.value, _("Month first: 3/4 is March 4")),
        ],
        required=False,
    )
    encoding = forms.ChoiceField(
        label=_("Encoding"),
        choices=ENCODING_CHOICES,
        required=False,
    )

    def __init__(self, job: HistoryImport, data: dict[str, Any] | None = None) -> None:
        self.job = job
        super().__init__(data, initial={name: getattr(job, name) for name in self.base_fields}, label_suffix="")
        if job.preview and not job.member.private_by_default:
            self.fields["privacy"] = privacy_field(job, is_unknown=job.preview["is_privacy_unknown"])

    @property
    def changes_the_reading(self) -> bool:
        return any(name in self.base_fields for name in self.changed_data)

    def choices(self) -> dict[str, Any]:
        """By the job's fields."""
        choices = dict(self.cleaned_data)
        if privacy := choices.pop("privacy", ""):
            choices |= {"private": privacy == PRIVATE, "public": privacy == PUBLIC}
        return choices


def privacy_field(job: HistoryImport, *, is_unknown: bool) -> forms.ChoiceField:
    """Where the file does not say what was private, nothing is ticked until the member chooses."""
    if is_unknown:
        label = _("This file does not say which of your marks were private. Who may see them?")
        other, initial = (PUBLIC, _("Import everything as public")), PUBLIC if job.public else None
    else:
        label = _("Privacy")
        other, initial = (STATED, _("Public, except what the file calls private")), STATED
    return forms.ChoiceField(
        label=label,
        choices=[other, (PRIVATE, _("Import everything as private"))],
        initial=PRIVATE if job.private else initial,
        required=False,
        widget=forms.RadioSelect,
    )
