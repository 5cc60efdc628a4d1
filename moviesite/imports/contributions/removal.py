"""An admin takes all that a member added out of the shared catalogue."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from moviesite.accounts.models import Member
from moviesite.catalog.models import Addition, Film
from moviesite.db.bulk import batches
from moviesite.imports.contributions.listing import change
from moviesite.imports.contributions.receivers import follow_uses
from moviesite.ratings import bulk
from moviesite.ratings.models import ListEntry, Mark
from moviesite.ratings.scores import recount_scores

FILMS_PER_BATCH = 1000


def removable_films(member: Member) -> QuerySet[Film]:
    """What they have put, or tried to put, before others, and nobody else uses in public."""
    marks = Mark.objects.public().filter(film=OuterRef("pk"))
    entries = ListEntry.objects.filter(film=OuterRef("pk"), film_list__private=False)
    shown = Q(listed=True) | Exists(marks) | Exists(entries)
    by_others = Exists(marks.exclude(member=member)) | Exists(entries.not_belonging_to(member))
    return Film.objects.filter(shown, ~by_others, added_by=member)


def remove_films_of(member: Member) -> int:
    """Their own marks and entries go too. A film that others use in private lives on, unlisted, for those alone."""
    film_ids = list(removable_films(member).values_list("pk", flat=True))
    for batch in batches(film_ids, FILMS_PER_BATCH):
        remove_batch(member, batch)
    return len(film_ids)


@transaction.atomic
def remove_batch(member: Member, film_ids: list[int]) -> None:
    film_ids = list(removable_films(member).filter(pk__in=film_ids).values_list("pk", flat=True))
    bulk.delete_marks(member.marks.filter(film__in=film_ids))
    ListEntry.objects.belonging_to(member).filter(film__in=film_ids).delete()
    member.undos.filter(film__in=film_ids).delete()
    Addition.objects.filter(film__in=film_ids).update(film=None)
    recount_scores(film_ids)
    change(film_ids, origin=Film.Origin.IMPORT, added_by=None, kept_until=None)
    follow_uses(film_ids)
