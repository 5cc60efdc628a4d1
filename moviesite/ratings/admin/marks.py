import time
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member
from moviesite.catalog.search import search_films
from moviesite.core.errors import InputError
from moviesite.ratings.dates import moment_of
from moviesite.ratings.models import Mark
from moviesite.ratings.quotas import MARKS, Room
from moviesite.ratings.services import announce, save_dated
from moviesite.web.admin_tools import ChangesOnlyMixin, LongListMixin


class MarkAdminForm(forms.ModelForm[Mark]):
    def clean_member(self) -> Member:
        """Refused whatever the film, or a clash with a private mark would tell which film that is."""
        member: Member = self.cleaned_data["member"]
        if member.private_by_default or member.marks.filter(private=True).exists():
            raise forms.ValidationError(_("This member uses private marks, so only they can add a mark."))
        try:
            Room(member.pk).take((MARKS, 1))
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        return member

    def clean_status(self) -> str:
        status: str = self.cleaned_data["status"]
        if status == Mark.Status.WISH and self.instance.pk and self.instance.viewings.exists():
            raise forms.ValidationError(_("A film with viewings stays watched."))
        return status


@admin.register(Mark)
class MarkAdmin(ChangesOnlyMixin[Mark], LongListMixin[Mark]):
    form = MarkAdminForm
    list_display = ["member", "film", "status", "score", "date"]
    list_filter = ["status", "score"]
    search_fields = ["member__username"]
    search_help_text = _("A username, or a film's title. Private marks are never listed.")
    # Any other order would sort the whole table for each page.
    ordering = ["-pk"]
    sortable_by = ()
    list_select_related = ()
    show_facets = admin.ShowFacets.NEVER
    autocomplete_fields = ["member", "film"]
    fields = ["member", "film", "status", "score", "marked_on"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Mark]:
        return Mark.objects.shown().prefetch_related("member", "film").order_by(*self.ordering)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Mark], search_term: str
    ) -> tuple[QuerySet[Mark], bool]:
        if not search_term:
            return queryset, False
        members = list(Member.objects.filter(username__iexact=search_term.strip()))
        return queryset.filter(Q(member__in=members) if members else Q(film__in=search_films(search_term))), False

    def get_readonly_fields(self, request: HttpRequest, obj: Mark | None = None) -> list[str]:
        return ["member", "film"] if obj else []

    def save_model(self, request: HttpRequest, obj: Mark, form: forms.ModelForm[Any], change: bool) -> None:
        if not change or "marked_on" in form.changed_data:
            obj.moment = moment_of(obj.marked_on) if obj.marked_on else int(time.time())
        if not change:
            announce(obj)
        obj.wish_again = obj.wish_again and obj.is_watched
        save_dated(obj)

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        """The usual confirmation would count private reviews too."""
        names = [_("%(mark)s, with any reviews, viewings and tags") % {"mark": mark} for mark in objs]
        return names, {str(self.opts.verbose_name_plural): len(objs)}, set(), []
