from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from moviesite.admin_tools import QuietDeleteMixin
from moviesite.catalog.ids import douban_id, imdb_id
from moviesite.catalog.models import Addition, Alias, Country, Film, Genre, OutsideId, Person, Source
from moviesite.catalog.search import search_films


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


@admin.register(Film)
class FilmAdmin(QuietDeleteMixin[Film]):
    list_display = ["__str__", "title_zh", "title_en", "year"]
    list_filter = ["genres"]
    search_fields = ["name_keys__key"]
    ordering = ["-pk"]
    show_full_result_count = False
    autocomplete_fields = ["genres", "countries", "directors", "cast"]
    inlines = [AliasInline, OutsideIdInline]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Film], search_term: str
    ) -> tuple[QuerySet[Film], bool]:
        return (queryset.filter(pk__in=search_films(search_term)) if search_term else queryset), False


@admin.register(Genre, Country, Person)
class NamedAdmin(admin.ModelAdmin[Any]):
    list_display = ["__str__", "name_en", "name_zh"]
    search_fields = ["name_en", "name_zh"]
    ordering = ["name_en", "pk"]


@admin.register(Addition)
class AdditionAdmin(admin.ModelAdmin[Addition]):
    list_display = ["film", "member", "moment"]
    list_select_related = ["film", "member"]
    readonly_fields = ["film", "member", "moment"]
    search_fields = ["member__username"]
    ordering = ["-pk"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
