from typing import Any, Self

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member, blocked_around
from moviesite.catalog.models import Film
from moviesite.web.reversing import url_for


class FilmListQuerySet(models.QuerySet["FilmList"]):
    def visible_to(self, viewer: Member | AnonymousUser) -> Self:
        return self.open_to(viewer.pk or 0, blocked_around(viewer))

    def open_to(self, viewer_id: Any, blocked: Any) -> Self:
        lists = self.exclude(member__in=Member.objects.inactive_ids())
        return lists.filter(Q(private=False) | Q(member=viewer_id)).exclude(member__in=blocked)

    def public(self) -> Self:
        return self.filter(private=False)

    def filled(self) -> Self:
        return self.filter(models.Exists(ListEntry.objects.filter(film_list=models.OuterRef("pk"))))

    def latest_first(self) -> Self:
        return self.order_by("-updated", "-pk")


class FilmList(models.Model):
    member = models.ForeignKey(Member, models.CASCADE, related_name="lists", verbose_name=_("member"))
    name = models.CharField(_("name"), max_length=200)
    description = models.TextField(_("description"), max_length=10_000, blank=True)
    private = models.BooleanField(_("private"), default=False)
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


class ListEntry(models.Model):
    film_list = models.ForeignKey(FilmList, models.CASCADE, related_name="entries", db_index=False)
    film = models.ForeignKey(Film, models.CASCADE, related_name="list_entries", verbose_name=_("film"))
    position = models.PositiveIntegerField()  # from 1 and distinct, with a gap where a film has left the site
    note = models.TextField(_("note"), max_length=10_000, blank=True)

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["film_list", "film"], name="listed_once")]
        indexes = [models.Index(fields=["film_list", "position"], name="entries_in_order")]

    def __str__(self) -> str:
        return f"{self.film_list}: {self.film}"
