import time
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member
from moviesite.admin_tools import LongListMixin
from moviesite.catalog.search import search_films
from moviesite.ratings.dates import moment_of
from moviesite.ratings.models import Mark
from moviesite.ratings.services import save_mark, set_review


class MarkAdminForm(forms.ModelForm[Mark]):
    def clean_member(self) -> Member:
        """Refused whatever the film, or a clash with a private mark would tell which film that is."""
        member: Member = self.cleaned_data["member"]
        if member.private_by_default or member.marks.filter(private=True).exists():
            raise forms.ValidationError(_("This member uses private marks, so only they can add a mark."))
        return member


@admin.register(Mark)
class MarkAdmin(LongListMixin[Mark]):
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
    fields = ["member", "film", "status", "score", "date", "review"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Mark]:
        return Mark.objects.public().prefetch_related("member", "film").order_by(*self.ordering)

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
        if change:
            set_review(obj, obj.review, spoiler=obj.spoiler)
        if not change or "date" in form.changed_data:
            obj.moment = moment_of(obj.date) if obj.date else int(time.time())
        save_mark(obj)
