from typing import Self

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film


class FilmListQuerySet(models.QuerySet["FilmList"]):
    def visible_to(self, viewer: Member | AnonymousUser) -> Self:
        if not viewer.is_authenticated:
            return self.public()
        return self.filter(Q(private=False) | Q(member=viewer)).exclude(member__in=viewer.blocked_either_way())

    def public(self) -> Self:
        return self.filter(private=False)


class FilmList(models.Model):
    member = models.ForeignKey(Member, models.CASCADE, related_name="lists", verbose_name=_("member"))
    name = models.CharField(_("name"), max_length=200)
    description = models.TextField(_("description"), max_length=10_000, blank=True)
    private = models.BooleanField(_("private"), default=False)
    created = models.DateTimeField(auto_now_add=True)
    updated = models.DateTimeField(auto_now=True)

    objects = FilmListQuerySet.as_manager()

    class Meta:
        verbose_name = _("list")
        verbose_name_plural = _("lists")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("list", args=[self.pk])


class ListEntry(models.Model):
    film_list = models.ForeignKey(FilmList, models.CASCADE, related_name="entries", db_index=False)
    film = models.ForeignKey(Film, models.CASCADE, related_name="list_entries")
    position = models.PositiveIntegerField()
    note = models.TextField(_("note"), max_length=10_000, blank=True)

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["film_list", "film"], name="listed_once")]

    def __str__(self) -> str:
        return f"{self.film_list}: {self.film}"
