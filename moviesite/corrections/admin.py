from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from moviesite.catalog.models import Film, Flag
from moviesite.core.errors import InputError
from moviesite.corrections import settling
from moviesite.merging.duplicates import conflicts, ids_of
from moviesite.web.admin_tools import NoAddingMixin


def film_link(film: Film) -> str:
    return format_html('<a href="{}">{}</a>', film.get_absolute_url(), film)


@admin.register(Flag)
class FlagAdmin(NoAddingMixin[Flag]):
    list_display = ["subject", "claim", "buttons", "member", "moment"]
    list_display_links = None
    ordering = ["film", "pk"]
    actions = None

    def get_urls(self) -> list[URLPattern]:
        return [path("", self.admin_site.admin_view(self.changelist_view), name="catalog_flag_changelist")]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Flag]:
        return settling.open_flags()

    @admin.display(description=_("film"))
    def subject(self, flag: Flag) -> str:
        return film_link(flag.film)

    @admin.display(description=_("suggested correction"))
    def claim(self, flag: Flag) -> str:
        detail = film_link(flag.other_film) if flag.other_film else flag.name
        state = _("Already shown. Dismissing takes it back.") if settling.is_applied(flag) else ""
        return format_html("{}<br><strong>{}</strong> {}", flag.get_kind_display(), detail, state)

    @admin.display(description=_("Decision"))
    def buttons(self, flag: Flag) -> str:
        button = '<button class="button" name="{}" value="{}">{}</button>'
        yes = _("Merge them") if flag.other_film else _("Accept")
        return format_html(f"{button} {button}", "accept", flag.pk, yes, "dismiss", flag.pk, _("Dismiss"))

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        if request.method != "POST":
            return super().changelist_view(request, {"title": _("Suggested corrections")})
        accepts = "accept" in request.POST
        flag = self.get_object(request, request.POST.get("accept" if accepts else "dismiss", ""))
        merges = flag and flag.other_film_id and accepts
        needed = ["catalog.change_flag", "catalog.change_film", *(["catalog.delete_film"] if merges else [])]
        if not request.user.has_perms(needed):
            raise PermissionDenied
        if flag is None:
            self.message_user(request, _("That correction has already been settled."), messages.WARNING)
            return redirect(request.path)
        if accepts and flag.other_film_id and have_different_ids(flag.film_id, flag.other_film_id):
            pair = {"first": flag.film_id, "second": flag.other_film_id}
            return redirect(reverse("admin:catalog_mergedfilm_add", query=pair))
        try:
            (settling.accept if accepts else settling.dismiss)(flag)
        except InputError as error:
            self.message_user(request, str(error), messages.ERROR)
        else:
            self.message_user(request, _("Saved."))
        return redirect(request.path)


def have_different_ids(*film_ids: int) -> bool:
    """They are then probably two films, which the admin should compare first."""
    return bool(conflicts(*(ids_of([film_id])[film_id] for film_id in film_ids)))
