from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film


class Undo(models.Model):
    """What one action changed in a mark, kept for a short while so that its member can take it back."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="undos")
    film = models.ForeignKey(Film, models.CASCADE, related_name="undos")
    change = models.JSONField(encoder=DjangoJSONEncoder)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.member}: {self.film}"
