import datetime
from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.middleware import time_zones
from moviesite.catalog.models import FIRST_YEAR, LAST_YEAR, Film, Holding
from moviesite.pages.account_forms import LongSelect
from moviesite.screenings.models import MOST_PLACES, Screening
from moviesite.screenings.times import from_wall_clock, is_skipped, on_wall_clock
from moviesite.web.forms import ChangesOnly, LinesField

TIMES = ("starts", "vote_closes")


class WallClockField(forms.Field):
    """A time without a zone. Django's own field would read it in the viewer's zone, and not in the screening's."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")

    def to_python(self, value: Any) -> datetime.datetime | None:
        if not value or isinstance(value, datetime.datetime):
            return value or None
        try:
            wall = datetime.datetime.fromisoformat(value.strip())
        except ValueError:
            wall = None
        if wall is None or wall.tzinfo or not FIRST_YEAR <= wall.year <= LAST_YEAR:
            raise forms.ValidationError(_("Write the day and the time, as in 2030-05-17 19:30."))
        return wall


class ScreeningForm(ChangesOnly, forms.Form):
    film = forms.ModelChoiceField(
        Film.objects.listed(),
        label=_("Film"),
        required=False,
        widget=forms.RadioSelect,
        error_messages={"invalid_choice": _("That film is no longer on the site. Choose again.")},
    )
    starts = WallClockField(label=_("Starts"))
    zone = forms.ChoiceField(
        label=_("Time zone"),
        choices=lambda: [(zone, zone.replace("_", " ")) for zone in sorted(time_zones())],
        widget=LongSelect,
    )
    vote_closes = WallClockField(
        label=_("The vote closes"),
        required=False,
        help_text=_("Left empty, it closes a day before the start, or halfway to a start that is under two days away."),
    )
    library_only = forms.BooleanField(label=_("The site nominates only films in our library"), required=False)
    place = Screening._meta.get_field("place").formfield(label=_("Place"))
    link = Screening._meta.get_field("link").formfield(
        label=_("Link to join online"),
        widget=forms.URLInput,
        help_text=_("Give a place, a link or both. Only members see them."),
    )
    limit = forms.IntegerField(
        label=_("Most people (optional)"),
        min_value=1,
        max_value=MOST_PLACES,
        required=False,
        help_text=_("You count as one. Once it is full, members join a waiting list."),
    )
    name = Screening._meta.get_field("name").formfield(label=_("Name of the evening (optional)"))
    description = Screening._meta.get_field("description").formfield(
        form_class=LinesField, label=_("Notes for members (optional)"), widget=forms.Textarea({"rows": 3})
    )

    def __init__(self, data: Any, details: dict[str, Any], *, is_new: bool) -> None:
        """`details` has values for a screening's fields, with `zone` among them."""
        walls = {name: on_wall_clock(details[name], details["zone"]) for name in TIMES if details.get(name)}
        super().__init__(data, initial=details | walls)
        self.is_new = is_new
        if not (details.get("library_only") or Holding.library_exists()):
            del self.fields["library_only"]

    @property
    def untouched(self) -> list[str]:
        """A new screening is what its form showed, even if the defaults have moved on since."""
        return [] if self.is_new else super().untouched

    def offer_films(self, films: Sequence[Film]) -> None:
        self.fields["film"].widget.choices = [("", _("Put it to a vote")), *((film.pk, str(film)) for film in films)]

    def clean(self) -> None:
        for name in TIMES:
            wall, zone = self.cleaned_data.get(name), self.cleaned_data.get("zone")
            if wall and zone and is_skipped(wall, zone):
                self.add_error(name, _("The clocks go forward then, so that time does not exist."))

    def details(self) -> dict[str, Any]:
        """For `planning`: every value of a new screening, or else those that were changed."""
        names = set(self.fields if self.is_new else self.changed_data)
        if "zone" in names:
            names |= {name for name in TIMES if self.cleaned_data[name]}
        chosen = {name: self.cleaned_data[name] for name in names}
        zone = self.cleaned_data["zone"]
        return chosen | {name: from_wall_clock(chosen[name], zone) for name in TIMES if chosen.get(name)}
