from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from moviesite.catalog.ids import douban_id, imdb_id
from moviesite.catalog.models import Addition, Alias, Country, Film, Genre, OutsideId, Person, Series, Source, Theme
from moviesite.catalog.posters.forms import FilmWithPosterForm
from moviesite.catalog.posters.markup import picture_tag
from moviesite.catalog.posters.storage import UPLOADED, seconds_left
from moviesite.catalog.provenance import ALIASES, IDS, record_deletions, record_edits
from moviesite.catalog.search import search_films
from moviesite.catalog.search.query import VISITOR
from moviesite.web.admin_tools import ChangesOnlyMixin, HideRelatedMixin, LongListMixin, NoAddingMixin


class AliasInline(admin.TabularInline[Alias, Film]):
    model = Alias
    extra = 1


class OutsideIdForm(forms.ModelForm[OutsideId]):
    value = forms.CharField(label=_("Id"), help_text=_("For IMDb and Douban, a link will do."))

    def clean_value(self) -> str:
        readers: dict[str, Any] = {Source.IMDB: imdb_id, Source.DOUBAN: douban_id}
        value: str | None = readers.get(self.cleaned_data.get("source", ""), str)(self.cleaned_data["value"])
        if value is None:
            raise forms.ValidationError(_("This is not an id or a link of that source."))
        return value


class OutsideIdInline(admin.TabularInline[OutsideId, Film]):
    model = OutsideId
    form = OutsideIdForm
    extra = 1


class FilmForm(FilmWithPosterForm):
    """The kind is blank while it is only assumed, so that an admin can confirm "film" too."""

    kind = forms.ChoiceField(label=_("Kind"), required=False, choices=[("", _("Not known")), *Film.Kind.choices])

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["kind"] = self.instance.kind if self.instance.kind_is_certain else ""


class GenreFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [(genre.pk, str(genre)) for genre in Genre.objects.visible_to(VISITOR).order_by("name_en", "pk")]


@admin.register(Film)
class FilmAdmin(ChangesOnlyMixin[Film], LongListMixin[Film], HideRelatedMixin[Film]):
    list_display = ["__str__", "title_zh", "title_en", "year"]
    list_filter = ["kind", ("genres", GenreFilter)]
    search_fields = ["name_keys__key"]
    ordering = ["-pk"]
    autocomplete_fields = ["genres", "countries", "directors", "cast", "series", "themes"]
    inlines = [AliasInline, OutsideIdInline]
    form = FilmForm
    readonly_fields = ["current_poster"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Film]:
        return Film.objects.listed().order_by(*self.ordering)

    def get_fields(self, request: HttpRequest, obj: Film | None = None) -> list[Any]:
        offered = {
            "current_poster": obj and seconds_left(obj.poster),
            "new_poster": not obj or self.has_change_permission(request, obj),
            "remove_poster": obj and obj.poster.startswith(UPLOADED) and self.has_change_permission(request, obj),
        }
        facts = [name for name in super().get_fields(request, obj) if name not in offered]
        return [*facts, *(name for name in offered if offered[name])]

    @admin.display(description=_("Poster"))
    def current_poster(self, film: Film) -> str:
        source = _("Uploaded") if film.poster.startswith(UPLOADED) else _("From TMDB")
        return format_html("{}<br>{}", picture_tag(film.poster), source)

    def save_model(self, request: HttpRequest, obj: Film, form: Any, change: bool) -> None:
        obj.kind_is_certain = bool(form.cleaned_data["kind"])
        obj.kind = form.cleaned_data["kind"] or Film.Kind.FILM
        super().save_model(request, obj, form, change)
        form.save_poster()

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        for inline in formset.forms:
            inline.instance.is_exportable = True  # saved only if the admin added or changed it
        super().save_formset(request, form, formset, change)

    def delete_model(self, request: HttpRequest, obj: Film) -> None:
        record_deletions([obj.pk])
        super().delete_model(request, obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Film]) -> None:
        record_deletions(queryset.values_list("pk", flat=True))
        super().delete_queryset(request, queryset)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        # Adding a name or an id does not stop a source from adding others.
        pruned = [one.model for one in formsets if one.deleted_objects or one.changed_objects]
        record_edits(form.instance.pk, [*form.changed_data, *({Alias: ALIASES, OutsideId: IDS}[one] for one in pruned)])

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Film], search_term: str
    ) -> tuple[QuerySet[Film], bool]:
        return (queryset.filter(pk__in=search_films(search_term)) if search_term else queryset), False


@admin.register(Genre, Country, Person, Theme)
class NamedAdmin(ChangesOnlyMixin[Any], LongListMixin[Any], HideRelatedMixin[Any]):
    list_display = ["__str__", "name_en", "name_zh"]
    search_fields = ["name_en", "name_zh"]
    ordering = ["name_en", "pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        named: QuerySet[Any] = self.model.objects.visible_to(VISITOR).order_by(*self.ordering)
        return named


@admin.register(Series)
class SeriesAdmin(NamedAdmin):
    def get_queryset(self, request: HttpRequest) -> QuerySet[Series]:
        """Members' files name no series, so none is private."""
        return Series.objects.order_by(*self.ordering)


@admin.register(Addition)
class AdditionAdmin(NoAddingMixin[Addition]):
    list_display = ["film", "member", "moment"]
    list_select_related = ["film", "member"]
    readonly_fields = ["film", "member", "moment"]
    search_fields = ["member__username"]
    ordering = ["-pk"]
