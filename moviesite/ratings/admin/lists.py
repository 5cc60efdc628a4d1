from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from moviesite.ratings.models import FilmList, ListEntry
from moviesite.ratings.shared_lists import set_pinned
from moviesite.web.admin_tools import ChangesOnlyMixin, HideRelatedMixin, LongListMixin, NoAddingMixin


class NoteInline(admin.TabularInline[ListEntry, FilmList]):
    """Only the films with a note, which is all that there is to moderate."""

    model = ListEntry
    fields = ["film", "added_by", "note"]
    readonly_fields = ["film", "added_by"]
    can_delete = False
    max_num = 0
    verbose_name = _("note")
    verbose_name_plural = _("notes")

    def get_queryset(self, request: HttpRequest) -> QuerySet[ListEntry]:
        return (
            super()
            .get_queryset(request)
            .filter(film__listed=True)
            .exclude(note="")
            .select_related("film", "film_list", "added_by")
        )


@admin.register(FilmList)
class FilmListAdmin(
    NoAddingMixin[FilmList], ChangesOnlyMixin[FilmList], LongListMixin[FilmList], HideRelatedMixin[FilmList]
):
    list_display = ["name", "member", "everyone_edits", "pinned", "updated"]
    actions = ["pin", "unpin"]
    list_filter = ["updated"]
    search_fields = ["name", "description", "member__username"]
    search_help_text = _("A list's name or description, or a username. Private lists are never shown.")
    ordering = ["-updated"]
    fields = ["member", "name", "description"]
    readonly_fields = ["member"]
    inlines = [NoteInline]

    def get_queryset(self, request: HttpRequest) -> QuerySet[FilmList]:
        return FilmList.objects.public().order_by(*self.ordering)

    @admin.action(description=_("Pin for everyone"), permissions=["change"])
    def pin(self, request: HttpRequest, film_lists: QuerySet[FilmList]) -> None:
        set_pinned(film_lists, pinned=True)

    @admin.action(description=_("Unpin"), permissions=["change"])
    def unpin(self, request: HttpRequest, film_lists: QuerySet[FilmList]) -> None:
        set_pinned(film_lists, pinned=False)
