"""A deleted account takes its own words out of shared lists, and nobody else's work."""

from typing import Any

from django.db.models import Count, QuerySet
from django.dispatch import receiver

from moviesite.accounts.deletion import members_leaving
from moviesite.accounts.models import Member
from moviesite.ratings.models import FilmList, ListEntry


@receiver(members_leaving)
def keep_others_work(members: QuerySet[Member], **kwargs: Any) -> None:
    """A list that holds films from others passes to the one who added the most."""
    others = ListEntry.objects.filter(film_list__member__in=members).contributed().exclude(added_by__in=members)
    heirs = others.values("film_list", "added_by").annotate(films=Count("pk"))
    # The last one for each list wins.
    ranked = heirs.order_by("added_by__is_active", "films", "-added_by").values_list("film_list", "added_by")
    for list_id, heir_id in dict(ranked).items():
        film_list = FilmList.objects.get(pk=list_id)
        film_list.entries.filter(film__listed=False).delete()
        film_list.entries.filter(added_by=None).update(note="")
        film_list.editors.filter(member=heir_id).delete()
        FilmList.objects.filter(pk=list_id).update(member=heir_id, description="")
    ListEntry.objects.filter(added_by__in=members).exclude(film_list__member__in=members).update(note="")
