"""The form with which a member adds a missing film."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib.auth.models import AnonymousUser
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moviesite.catalog.adding import NewFilm
from moviesite.catalog.genres import OFFERED
from moviesite.catalog.ids import douban_id, imdb_id
from moviesite.catalog.models import FIRST_YEAR, LAST_YEAR, Country, Source
from moviesite.catalog.names import MAX_NAME_LENGTH, in_readers_language, is_chinese
from moviesite.catalog.search.reading import outside_ids_in, split_year

MOST_NAMES = 5
YEARS_AHEAD = 3
SEPARATOR = re.compile(r"[,，、/;；]")


class NamesField(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        names = [name.strip() for name in SEPARATOR.split(super().clean(value)) if name.strip()]
        if len(names) > MOST_NAMES:
            raise forms.ValidationError(_("Give at most %(most)d names.") % {"most": MOST_NAMES})
        return names


class FilmForm(forms.Form):
    title_zh = forms.CharField(label=_("Chinese title"), max_length=MAX_NAME_LENGTH, required=False)
    title_en = forms.CharField(label=_("English title"), max_length=MAX_NAME_LENGTH, required=False)
    original_title = forms.CharField(
        label=_("Original title"), max_length=MAX_NAME_LENGTH, required=False, help_text=_("One title is enough.")
    )
    year = forms.IntegerField(label=_("Year"), min_value=FIRST_YEAR, max_value=LAST_YEAR, required=False)
    directors = NamesField(
        label=_("Director"), max_length=MAX_NAME_LENGTH, required=False, help_text=_("Separate several with commas.")
    )
    countries = NamesField(
        label=_("Country or region"),
        max_length=MAX_NAME_LENGTH,
        required=False,
        widget=forms.TextInput({"list": "countries"}),
    )
    genres = forms.MultipleChoiceField(
        label=_("Genres"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        choices=lambda: [(english, in_readers_language(english, each)) for english, each in OFFERED.items()],
    )
    imdb = forms.CharField(label=_("IMDb link"), max_length=500, required=False)
    douban = forms.CharField(label=_("Douban link"), max_length=500, required=False)

    def clean_imdb(self) -> str | None:
        return self.checked_id(imdb_id, "imdb", "https://www.imdb.com/title/tt1375666/")

    def clean_douban(self) -> str | None:
        return self.checked_id(douban_id, "douban", "https://movie.douban.com/subject/3541415/")

    def checked_id(self, read: Callable[[str], str | None], source: str, example: str) -> str | None:
        text = unicodedata.normalize("NFKC", self.cleaned_data[source])
        value = dict(outside_ids_in(text)).get(source) or read(text)
        if text and not value:
            raise forms.ValidationError(_("Give a link like %(example)s, or its id.") % {"example": example})
        return value

    def new_film(self) -> NewFilm:
        facts = dict(self.cleaned_data)
        ids = [(source.value, value) for source in (Source.IMDB, Source.DOUBAN) if (value := facts.pop(source))]
        return NewFilm(**facts, ids=ids)

    def known_countries(self) -> list[str]:
        return sorted(map(str, Country.objects.visible_to(AnonymousUser())))


def guessed_from(query: str) -> dict[str, Any]:
    """What a search that found nothing says about the film."""
    if ids := outside_ids_in(query):
        return dict(ids[:1])
    title, year = split_year(query)
    # A number before the title, or far in the future, is more likely part of it.
    if not (year and query.startswith(title) and FIRST_YEAR <= year <= timezone.now().year + YEARS_AHEAD):
        title, year = query, None
    return {"title_zh" if is_chinese(title) else "title_en": title, "year": year}
