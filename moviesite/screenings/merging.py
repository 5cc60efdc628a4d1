"""A screening's part in the merge of two films."""

from moviesite.catalog.models import Film
from moviesite.screenings.models import Nomination


def merge_nominations(kept: Film, gone: Film) -> None:
    """In a vote that has both, one nomination remains, with one approval from everyone who approved either."""
    for twin in Nomination.objects.filter(film=gone, screening__nominations__film=kept):
        staying = Nomination.objects.get(screening=twin.screening_id, film=kept)
        twin.approvals.exclude(member__in=staying.approvals.values("member")).update(nomination=staying)
        twin.delete()
    Nomination.objects.filter(film=gone).update(film=kept)
