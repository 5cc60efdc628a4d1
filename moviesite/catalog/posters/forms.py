from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from moviesite.catalog.models import Film
from moviesite.catalog.posters.pictures import make_picture
from moviesite.catalog.posters.storage import set_poster
from moviesite.core.errors import InputError
from moviesite.files.pictures import LIMITS, Picture

ADVICE = _(
    "JPEG, PNG, WebP, AVIF, GIF, BMP or TIFF, up to {megabytes} MB and {megapixels} million pixels. "
    "It is cut to 2:3 about its middle."
)


class FilmWithPosterForm(forms.ModelForm[Film]):
    new_poster = forms.FileField(
        label=_("Upload a poster"),
        required=False,
        help_text=format_lazy(ADVICE, **LIMITS),
        widget=forms.FileInput({"accept": "image/*"}),
    )
    remove_poster = forms.BooleanField(label=_("Remove the uploaded poster"), required=False)

    def clean_new_poster(self) -> Picture | None:
        file = self.cleaned_data["new_poster"]
        try:
            return make_picture(file) if file else None
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def save_poster(self) -> None:
        """Call it once the film is saved."""
        if self.cleaned_data["new_poster"] or self.cleaned_data["remove_poster"]:
            set_poster(self.instance, self.cleaned_data["new_poster"])
