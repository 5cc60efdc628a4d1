from typing import Self

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.ratings.models.privacy import OwnedQuerySet
from moviesite.web.reversing import url_for


class FilmListQuerySet(OwnedQuerySet["FilmList"]):
    def visible_to(self, viewer: Member | AnonymousUser) -> Self:
        return super().visible_to(viewer).of_active_members()

    def editable_by(self, member: Member) -> Self:
        named = ListEditor.objects.filter(member=member).values("film_list")
        return self.visible_to(member).filter(Q(member=member) | Q(everyone_edits=True) | Q(pk__in=named))

    def worth_showing(self) -> Self:
        """An empty list is worth it only if it asks everyone for films, or is pinned."""
        is_filled = models.Exists(ListEntry.objects.filter(film_list=models.OuterRef("pk")))
        return self.filter(Q(is_filled) | Q(everyone_edits=True) | Q(pinned__isnull=False))

    def pinned_first(self) -> Self:
        return self.order_by(F("pinned").desc(nulls_last=True), "-updated", "-pk")

    def latest_first(self) -> Self:
        return self.order_by("-updated", "-pk")


class FilmList(models.Model):
    """A private list is its owner's alone: it has no editors, no films from others and no pin."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="lists", verbose_name=_("member"))
    name = models.CharField(_("name"), max_length=200)
    description = models.TextField(_("description"), max_length=10_000, blank=True)
    private = models.BooleanField(_("private"), default=False)
    everyone_edits = models.BooleanField(_("open to every member"), default=False, db_default=False)
    pinned = models.DateTimeField(_("pinned"), null=True, blank=True, db_index=True)
    created = models.DateTimeField(auto_now_add=True)
    updated = models.DateTimeField(_("updated"), auto_now=True, db_index=True)

    objects = FilmListQuerySet.as_manager()

    class Meta:
        verbose_name = _("list")
        verbose_name_plural = _("lists")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return url_for("list", self.pk)


class ListEditor(models.Model):
    film_list = models.ForeignKey(FilmList, models.CASCADE, related_name="editors", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="editorships")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["film_list", "member"], name="editor_once")]

    def __str__(self) -> str:
        return f"{self.film_list}: {self.member}"


def belongs_to(member: Member | int) -> Q:
    return Q(added_by=member) | Q(added_by=None, film_list__member=member)


class ListEntryQuerySet(models.QuerySet["ListEntry"]):
    def contributed(self) -> Self:
        """Added by a member other than the list's owner."""
        return self.filter(added_by__isnull=False).exclude(added_by=F("film_list__member"))

    def belonging_to(self, member: Member | int) -> Self:
        return self.filter(belongs_to(member))

    def not_belonging_to(self, member: Member | int) -> Self:
        return self.exclude(belongs_to(member))


class ListEntry(models.Model):
    """It belongs, with its note, to whoever added it. Once they have left the site, it belongs to the list's owner."""

    film_list = models.ForeignKey(FilmList, models.CASCADE, related_name="entries", db_index=False)
    film = models.ForeignKey(Film, models.CASCADE, related_name="list_entries", verbose_name=_("film"))
    position = models.PositiveIntegerField()  # from 1 and distinct, with a gap where a film has left the site
    note = models.TextField(_("note"), max_length=10_000, blank=True)
    added_by = models.ForeignKey(
        Member, models.SET_NULL, null=True, related_name="list_entries", verbose_name=_("added by")
    )

    objects = ListEntryQuerySet.as_manager()

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["film_list", "film"], name="listed_once")]
        indexes = [models.Index(fields=["film_list", "position"], name="entries_in_order")]

    def __str__(self) -> str:
        return f"{self.film_list}: {self.film}"

    @property
    def author_id(self) -> int:
        return self.added_by_id or self.film_list.member_id
