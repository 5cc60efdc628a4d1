from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.widgets import AutocompleteSelect
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from moviesite.catalog import admin as catalog_admin  # noqa: F401 (registers the film admin)
from moviesite.catalog.facts import fact_lines
from moviesite.catalog.models import Film, MergedFilm, Source
from moviesite.core.errors import InputError
from moviesite.imports.films import FACTS
from moviesite.imports.labels import LABELS
from moviesite.merging.duplicates import best_first, conflicts, flagged_duplicates, ids_of, likely_duplicates
from moviesite.merging.films import merge_films
from moviesite.ratings.models import ReferenceScore
from moviesite.web.admin_tools import admin_context

PAIRS_PER_PAGE = 50


def film_field(label: Any) -> "forms.ModelChoiceField[Film]":
    search = AutocompleteSelect(MergedFilm._meta.get_field("film"), admin.site)
    errors = {"invalid_choice": _("One of these films has already been merged or deleted.")}
    return forms.ModelChoiceField(Film.objects.listed(), label=label, widget=search, error_messages=errors)


class PairForm(forms.Form):
    first = film_field(_("One film"))
    second = film_field(_("The other"))

    def clean(self) -> None:
        if "first" in self.cleaned_data and self.cleaned_data["first"] == self.cleaned_data.get("second"):
            raise forms.ValidationError(_("Choose two different films."))


@admin.register(MergedFilm)
class MergedFilmAdmin(admin.ModelAdmin[MergedFilm]):
    """Adding one means merging two films."""

    list_display = ["title", "id", "film", "moment"]
    list_display_links = None
    list_select_related = ["film"]
    search_fields = ["title"]
    ordering = ["-moment"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[MergedFilm]:
        """One with no title was an unlisted film, which a catalogue joined."""
        return super().get_queryset(request).exclude(title="")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perms(["catalog.change_film", "catalog.delete_film"])

    def has_change_permission(self, request: HttpRequest, obj: MergedFilm | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: MergedFilm | None = None) -> bool:
        return False

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = PairForm(request.GET if "second" in request.GET else None)
        context = admin_context(self, request, _("Merge two films"))
        if not form.is_valid():
            for error in {str(error) for errors in form.errors.values() for error in errors}:
                self.message_user(request, error, messages.ERROR)
            # A new form, because the search widget cannot render an invalid id.
            form = PairForm(initial=valid_choices(request))
            context |= {"form": form, "media": self.media + form.media} | duplicates_page(request.GET.get("page"))
            return render(request, "admin/catalog/mergedfilm/choose.html", context)
        films = best_first(film.pk for film in form.cleaned_data.values())
        if request.method == "POST":
            try:
                return self.merge(request, films)
            except InputError as error:
                self.message_user(request, str(error), messages.ERROR)
        differing = sorted(
            str(Source(source).label) for source in conflicts(*(ids_of([one.pk])[one.pk] for one in films))
        )
        context |= {"films": films, "rows": side_by_side(films), "differing": differing}
        return render(request, "admin/catalog/mergedfilm/compare.html", context)

    def merge(self, request: HttpRequest, films: list[Film]) -> HttpResponse:
        kept, gone = sorted(films, key=lambda film: str(film.pk) != request.POST.get("kept"))
        if str(kept.pk) != request.POST.get("kept"):
            raise InputError(_("Choose the film that stays."))
        kept = merge_films(kept, gone)
        done = _("%(gone)s is now part of %(kept)s.") % {"gone": gone, "kept": kept}
        self.admin_site.get_model_admin(Film).log_change(request, kept, done)
        self.message_user(request, done)
        return redirect("admin:catalog_mergedfilm_add")


def valid_choices(request: HttpRequest) -> dict[str, Any]:
    form = PairForm(request.GET)
    form.full_clean()
    return form.cleaned_data


def duplicates_page(number: str | None) -> dict[str, Any]:
    flagged = flagged_duplicates()
    page = Paginator(list(dict.fromkeys([*flagged, *likely_duplicates()])), PAIRS_PER_PAGE).get_page(number)
    films = Film.objects.prefetch_related("outside_ids").in_bulk({film_id for pair in page for film_id in pair})
    facts = fact_lines(list(films.values()))
    pairs = [([(films[film_id], facts[film_id]) for film_id in pair], pair, flagged.get(pair)) for pair in page]
    return {"page": page, "pairs": pairs}


def side_by_side(films: list[Film]) -> list[tuple[Any, list[Any]]]:
    """Private marks and lists are merged too, but not counted here."""
    rows: list[tuple[Any, list[Any]]] = []
    labels = {field.name: field.verbose_name for field in [*Film._meta.fields, *Film._meta.many_to_many]}
    rows += [(labels[fact], [getattr(film, fact) for film in films]) for fact in FACTS]
    related = {"aliases": _("other names"), "outside_ids": _("outside ids")} | {name: labels[name] for name in LABELS}
    for name, label in related.items():
        rows.append((label, [" / ".join(map(str, getattr(film, name).all())) for film in films]))
    references = dict(ReferenceScore.objects.filter(film__in=films).values_list("film", "count"))
    return [
        *(row for row in rows if any(row[1])),
        (_("public marks"), [film.marks.public().count() for film in films]),
        (_("reference ratings"), [references.get(film.pk, 0) for film in films]),
    ]


@admin.action(description=_("Merge the two selected films"), permissions=["delete"])
def merge_selected(
    model_admin: admin.ModelAdmin[Film], request: HttpRequest, queryset: QuerySet[Film]
) -> HttpResponse | None:
    film_ids = list(queryset.values_list("pk", flat=True)[:3])
    if len(film_ids) != 2:
        model_admin.message_user(request, _("Choose two different films."), messages.ERROR)
        return None
    return redirect(reverse("admin:catalog_mergedfilm_add", query={"first": film_ids[0], "second": film_ids[1]}))


# The catalogue is a lower layer, and cannot name this itself.
film_admin = admin.site.get_model_admin(Film)
film_admin.actions = [*(film_admin.actions or ()), merge_selected]
