"""Reference ratings: public data sets that train the model, and are never people or part of a site score."""

import hashlib
import shutil
from contextlib import suppress
from dataclasses import replace

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from moviesite.catalog.models import Film, MergedFilm
from moviesite.core.errors import InputError
from moviesite.db.bulk import insert_rows, integer_columns
from moviesite.ratings.models import ReferenceScore
from moviesite.ratings.renown import IMAGINED_VOTES, bayesian_mean, update_renown
from recommender.engine import storage
from recommender.engine.data import Marks
from recommender.models import ReferenceSet

FORMAT_VERSION = 1
RATERS_PER_BLOCK = 5000


def add_reference_set(name: str, ratings: Marks) -> tuple[ReferenceSet, bool]:
    """Store ratings whose films are primary keys, and say whether they are new to the site."""
    digest = hashlib.sha256()
    for _name, array in storage.leaves(ratings):
        digest.update(array.data)
    counts = {"name": name[:255], "raters": len(ratings), "ratings": len(ratings.films)}
    reference = ReferenceSet(digest=digest.hexdigest(), **counts)
    if same := loaded_before(reference, ratings):
        return same, False
    try:
        read_reference_set(reference)
    except InputError:
        # The arrays go first: a row without them would stop every precompute.
        shutil.rmtree(reference.folder, ignore_errors=True)
        storage.save(ratings, reference.folder, version=FORMAT_VERSION)
    reference, is_new = ReferenceSet.objects.get_or_create(digest=reference.digest, defaults=counts)
    summarise_reference_sets()
    return reference, is_new


def loaded_before(reference: ReferenceSet, ratings: Marks) -> ReferenceSet | None:
    """The same set from before a merge, when its films had other ids. A copy that will no longer do is removed."""
    for other in ReferenceSet.objects.filter(raters=reference.raters).exclude(digest=reference.digest):
        try:
            stored = read_reference_set(other)
        except InputError:
            stored = None
        if stored and are_equal(stored, ratings):
            return other
        if other.name == reference.name and (
            stored is None or are_equal(replace(stored, films=ratings.films), ratings)
        ):
            remove_reference_set(other)
    return None


def are_equal(first: Marks, second: Marks) -> bool:
    return all(map(np.array_equal, vars(first).values(), vars(second).values()))


def read_reference_set(reference: ReferenceSet) -> Marks:
    try:
        return after_merges(storage.load(Marks, reference.folder, version=FORMAT_VERSION))
    except storage.UnreadableError as error:
        message = _("The reference ratings “%(name)s” are missing or damaged. Import them again, or remove them.")
        raise InputError(message % {"name": reference.name}) from error


def after_merges(ratings: Marks) -> Marks:
    """A merged film's ratings count for the one that stayed. Of a rater's two, the later is kept."""
    gone, kept = integer_columns(MergedFilm.objects.values_list("pk", "film"))
    if not len(gone):
        return ratings
    targets = np.arange(max(ratings.films.max(initial=0), gone.max(), kept.max()) + 1, dtype=np.int32)
    targets[gone] = kept
    is_target = np.zeros(len(targets), np.bool_)
    is_target[kept] = True
    films = targets[ratings.films]
    return without_repeats(replace(ratings, films=films), np.flatnonzero(is_target[films]))


def without_repeats(ratings: Marks, suspects: NDArray[np.intp]) -> Marks:
    """Where a rater has two ratings of one film at these places, which are in order, the later is kept."""
    rows = np.repeat(np.arange(len(ratings)), np.diff(np.searchsorted(suspects, ratings.starts)))
    pairs = rows << 32 | ratings.films[suspects]
    if np.diff(np.sort(pairs)).all():
        return ratings
    order = np.argsort(pairs, kind="stable")
    keep = np.ones(len(ratings.films), np.bool_)
    keep[suspects[order[:-1][np.diff(pairs[order]) == 0]]] = False
    return ratings.where(keep)


def remove_reference_set(reference: ReferenceSet) -> None:
    reference.delete()
    shutil.rmtree(reference.folder, ignore_errors=True)
    summarise_reference_sets()


def summarise_reference_sets() -> None:
    """Store each film's count and mean over all sets, for the pages that order films."""
    film_ids = np.fromiter(Film.objects.values_list("pk", flat=True), np.int64)
    size = int(film_ids.max(initial=0)) + 1
    counts, points = np.zeros(size, np.int64), np.zeros(size)
    for reference in ReferenceSet.objects.all():
        # A damaged set must not stop another from being added or removed. The precompute reports it.
        with suppress(InputError):
            ratings = read_reference_set(reference)
            for start in range(0, len(ratings), RATERS_PER_BLOCK):
                block = ratings.block(start, min(start + RATERS_PER_BLOCK, len(ratings))).rated()
                counts += np.bincount(block.films, minlength=size)[:size]
                points += np.bincount(block.films, block.scores, minlength=size)[:size]
    rated = film_ids[counts[film_ids] > 0]
    rows = score_rows(rated.tolist(), counts[rated].tolist(), points[rated].tolist()) if len(rated) else []
    with transaction.atomic():
        changed = {*ReferenceScore.objects.values_list("film", flat=True), *rated.tolist()}
        ReferenceScore.objects.all().delete()
        insert_rows(ReferenceScore, ["film_id", "count", "mean", "bayesian_mean", "reach"], rows)
    update_renown(sorted(changed))


def score_rows(film_ids: list[int], counts: list[int], points: list[float]) -> list[tuple[float, ...]]:
    prior, most = sum(points) / sum(counts), max(counts)
    # In a set of millions, ten imagined votes would let a few dozen devotees outrank every classic.
    votes = max(IMAGINED_VOTES, sum(counts) / len(counts))
    return [
        (film_id, count, total / count, bayesian_mean(count, total / count, prior, votes), count / most)
        for film_id, count, total in zip(film_ids, counts, points, strict=True)
    ]
