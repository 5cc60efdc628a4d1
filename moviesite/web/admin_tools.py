"""What the apps' admin pages share."""

from collections.abc import Iterator
from typing import Any, TypeVar, cast

from django import forms
from django.contrib import admin
from django.contrib.admin.views.main import PAGE_VAR
from django.core.paginator import Paginator
from django.db import models
from django.http import HttpRequest
from django.utils.functional import cached_property
from django_stubs_ext import StrOrPromise

from moviesite.web.forms import ChangesOnly

M = TypeVar("M", bound=models.Model)

ROWS_COUNTED = 10_000


def admin_context(model_admin: admin.ModelAdmin[Any], request: HttpRequest, title: StrOrPromise) -> dict[str, Any]:
    return model_admin.admin_site.each_context(request) | {"opts": model_admin.opts, "title": title}


class MoreThan(int):
    def __str__(self) -> str:
        return f"{int(self)}+"


class CappedCountPaginator(Paginator[Any]):
    """Stops counting at a cap, because counting millions of rows would make the page slow."""

    counted = ROWS_COUNTED

    @cached_property
    def count(self) -> int:
        found = cast("models.QuerySet[Any]", self.object_list).order_by()[: self.counted + 1].count()
        return MoreThan(self.counted) if found > self.counted else found


class LongListMixin(admin.ModelAdmin[M]):
    """For a table that grows with the site. The count reaches further with each page."""

    list_per_page = 50
    show_full_result_count = False

    def get_paginator(self, request: HttpRequest, queryset: Any, per_page: int, *args: Any, **kwargs: Any) -> Any:
        paginator, page = CappedCountPaginator(queryset, per_page, *args, **kwargs), request.GET.get(PAGE_VAR, "")
        paginator.counted += (int(page) - 1) * per_page if page.isdecimal() and len(page) < 10 else 0
        return paginator


class ChangesOnlyMixin(admin.ModelAdmin[M]):
    """Saving an older tab changes only the fields that were changed in that tab, in its inlines too."""

    def get_form(
        self, request: HttpRequest, obj: M | None = None, change: bool = False, **kwargs: Any
    ) -> type[forms.ModelForm[M]]:
        return with_changes_only(super().get_form(request, obj, change=change, **kwargs))

    def get_formsets_with_inlines(self, request: HttpRequest, obj: M | None = None) -> Iterator[Any]:
        for formset, inline in super().get_formsets_with_inlines(request, obj):
            formset.form = with_changes_only(formset.form)
            yield formset, inline


def with_changes_only(form: type[forms.ModelForm[M]]) -> type[forms.ModelForm[M]]:
    return type(form.__name__, (ChangesOnly, form), {})


class HideRelatedMixin(admin.ModelAdmin[M]):
    """Never reveals the rows that point at these, which may be private marks or lists."""

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest) -> bool:
        """Early releases of Django 5.2 would answer `?marks=7` with that mark's film, or its member."""
        pointing = {relation.name for relation in self.opts.related_objects}
        return lookup.partition("__")[0] not in pointing and super().lookup_allowed(lookup, value, request)

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        """The usual confirmation lists everything that a deletion takes along."""
        return [str(obj) for obj in objs], {str(self.opts.verbose_name_plural): len(objs)}, set(), []


class NoAddingMixin(admin.ModelAdmin[M]):
    """For rows that only members or the site itself create."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
