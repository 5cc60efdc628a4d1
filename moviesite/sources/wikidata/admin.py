from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from moviesite.core.errors import InputError
from moviesite.sources.wikidata import control
from moviesite.sources.wikidata.backlog import films_waiting
from moviesite.sources.wikidata.models import Answer, Enrichment, Lookup
from moviesite.web.admin_tools import NoAddingMixin, admin_context


def shown_answers() -> QuerySet[Lookup]:
    """A film may have been unlisted since it was asked about."""
    return Lookup.objects.filter(outside_id__film__listed=True)


def switch_context(request: HttpRequest) -> dict[str, Any]:
    """For the form that turns it on and off."""
    state = Enrichment.current()
    return {
        "state": state,
        "contact": state.contact or settings.PUBLIC_URL or getattr(request.user, "email", ""),
        "may_switch": bool(settings.WIKIDATA_URL) and request.user.has_perm("wikidata.change_enrichment"),
    }


@admin.register(Enrichment)
class EnrichmentAdmin(NoAddingMixin[Enrichment]):
    def get_urls(self) -> list[URLPattern]:
        return [path("", self.admin_site.admin_view(self.changelist_view), name="wikidata_enrichment_changelist")]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        context = switch_context(request)
        if request.method == "POST":
            if not context["may_switch"]:
                raise PermissionDenied
            self.switch(request)
            return redirect("admin:wikidata_enrichment_changelist")
        counts = dict(shown_answers().values_list("answer").annotate(Count("outside_id__film", distinct=True)))
        context |= {
            "status": control.status(),
            "waiting": films_waiting(),
            "answers": [(answer, counts[answer]) for answer in Answer if answer in counts],
        }
        return render(
            request, "admin/wikidata/enrichment/state.html", admin_context(self, request, "Wikidata") | context
        )

    def switch(self, request: HttpRequest) -> None:
        try:
            if "download" in request.POST:
                control.start_download(request.POST.get("contact", ""))
            elif "pause" in request.POST:
                control.pause_download()
            elif "on" in request.POST:
                control.turn_on(request.POST.get("contact", ""))
            else:
                control.turn_off()
        except InputError as error:
            self.message_user(request, str(error), messages.ERROR)


@admin.register(Lookup)
class LookupAdmin(NoAddingMixin[Lookup]):
    """Deleting an answer has its id asked about again."""

    list_display = ["film", "outside_id", "answer", "due"]
    list_display_links = None
    list_filter = ["answer"]
    list_select_related = ["outside_id__film"]
    search_fields = ["=outside_id__value"]
    ordering = ["-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Lookup]:
        return shown_answers()

    def has_change_permission(self, request: HttpRequest, obj: Lookup | None = None) -> bool:
        return False

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> None:
        """An answer has no page of its own."""

    @admin.display(description=_("film"))
    def film(self, lookup: Lookup) -> str:
        film = lookup.outside_id.film
        return format_html('<a href="{}">{}</a>', reverse("admin:catalog_film_change", args=[film.pk]), film)
