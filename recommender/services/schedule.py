"""When the worker trains again by itself."""

import time

import numpy as np
from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film, MergedFilm
from recommender.engine.data import DAY
from recommender.models import Precompute, ReferenceSet
from recommender.services.changes import ChangeCounts
from recommender.services.trained import Trained, stored_model

CHANGED_SHARE = 0.002  # of all public marks, which is enough to train again
LONGEST_WAIT_FOR_A_CHANGE = 3600
# Training takes a tenth of the worker's time at most, except to honour a withdrawal.
REST_PER_SECOND_OF_TRAINING = 9
REST_AFTER_FAILURE = 600


def is_precompute_due() -> bool:
    last = Precompute.objects.filter(finished__isnull=False).order_by("-finished").first()
    if last is None or last.finished is None:
        return True
    rested = (timezone.now() - last.finished).total_seconds()
    if last.state == Precompute.State.FAILED:
        return rested > REST_AFTER_FAILURE
    trained = stored_model()
    if trained is None:
        return True
    counts = ChangeCounts.read()
    if trained.snapshot.counts.is_withdrawn_by(counts) or references_changed(trained) or anyone_left(trained):
        return True
    changes, age = changes_since(trained, counts), time.time() - trained.moment
    enough = changes > CHANGED_SHARE * last.marks or age > (LONGEST_WAIT_FOR_A_CHANGE if changes else DAY)
    return (enough or films_merged(trained)) and rested >= REST_PER_SECOND_OF_TRAINING * last.seconds


def anyone_left(trained: Trained) -> bool:
    """A member who leaves may have had no public mark, but their stored panels must still be deleted."""
    member_ids = trained.panels.member_ids
    return Member.objects.filter(pk__lte=member_ids.max(initial=0), is_active=True).count() < len(member_ids)


def films_merged(trained: Trained) -> bool:
    return bool(np.isin(trained.film_ids, list(MergedFilm.objects.values_list("pk", flat=True))).any())


def references_changed(trained: Trained) -> bool:
    return set(trained.reference_ids.tolist()) != set(ReferenceSet.objects.values_list("pk", flat=True))


def changes_since(trained: Trained, counts: ChangeCounts) -> int:
    """Public marks changed and films added. Private marks do not count: even the timing of a run would reveal them."""
    listed = Film.objects.listed()
    newer = listed.filter(pk__gt=trained.film_ids.max(initial=0)).count()
    # An older film may have been listed or unlisted since.
    new_films = newer + abs(listed.count() - newer - len(trained.film_ids))
    return abs(int(counts.public_changes.sum() - trained.snapshot.counts.public_changes.sum())) + new_films
