from typing import Any

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils.translation import gettext as _

from moviesite.catalog.models import Film
from moviesite.catalog.posters.storage import FROM_TMDB
from moviesite.ratings.models.derived import best_known_first
from moviesite.sources.tmdb.display import logo_file
from moviesite.sources.tmdb.fetching import due_films, retry_failures
from moviesite.sources.tmdb.models import Fetcher, Lookup, Problem
from moviesite.web.admin_tools import NoAddingMixin, admin_context

PROBLEMS_SHOWN = 50


@admin.register(Fetcher)
class FetcherAdmin(NoAddingMixin[Fetcher]):
    """One page, with the job's state."""

    def get_urls(self) -> list[URLPattern]:
        return [path("", self.admin_site.admin_view(self.changelist_view), name="tmdb_fetcher_changelist")]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        may_retry = self.has_change_permission(request)
        if not (may_retry if request.method == "POST" else self.has_view_permission(request)):
            raise PermissionDenied
        if request.method == "POST":
            retry_failures()
            self.message_user(request, _("The worker will try again within a minute."))
            return redirect(request.path)
        lookups = Lookup.objects.filter(film__listed=True)
        problems = lookups.exclude(problem="")
        context = admin_context(self, request, _("Posters from TMDB")) | {
            "has_key": bool(settings.TMDB_KEY),
            "has_logo": bool(logo_file()),
            "may_retry": may_retry,
            "fetcher": Fetcher.current(),
            "due": due_films().count(),
            "posters": Film.objects.listed().filter(poster__startswith=FROM_TMDB).count(),
            "summaries": lookups.exclude(summary_en="", summary_zh="").count(),
            "counts": [(Problem(name).label, n) for name, n in problems.values_list("problem").annotate(Count("pk"))],
            "problems": problems.select_related("film").order_by(best_known_first("film__"))[:PROBLEMS_SHOWN],
        }
        return render(request, "admin/tmdb/fetcher/state.html", context)
