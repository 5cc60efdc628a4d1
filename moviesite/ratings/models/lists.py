from typing import Self

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.ratings.models.privacy import OwnedQuerySet
from moviesite.web.reversing import url_for


class FilmListQuerySet(OwnedQuerySet["FilmList"]):
    def visible_to(self, viewer: Member | AnonymousUser) -> Self:
        return super().visible_to(viewer).of_active_members()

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
