"""Reference ratings: public data sets that train the model, and are never people or part of a site score."""

import hashlib
import shutil

from django.utils.translation import gettext as _

from moviesite.errors import InputError
from recommender.engine import storage
from recommender.engine.data import Marks
from recommender.models import ReferenceSet

FORMAT_VERSION = 1


def add_reference_set(name: str, ratings: Marks) -> tuple[ReferenceSet, bool]:
    """Store ratings whose films are primary keys, and say whether they are new to the site."""
    digest = hashlib.sha256()
    for _name, array in storage.leaves(ratings):
        digest.update(array.data)
    counts = {"name": name[:255], "raters": len(ratings), "ratings": len(ratings.films)}
    reference = ReferenceSet(digest=digest.hexdigest(), **counts)
    try:
        read_reference_set(reference)
    except InputError:
        # The arrays go first: a row without them would stop every precompute.
        shutil.rmtree(reference.folder, ignore_errors=True)
        storage.save(ratings, reference.folder, version=FORMAT_VERSION)
    return ReferenceSet.objects.get_or_create(digest=reference.digest, defaults=counts)


def read_reference_set(reference: ReferenceSet) -> Marks:
    try:
        return storage.load(Marks, reference.folder, version=FORMAT_VERSION)
    except storage.UnreadableError as error:
        message = _("The reference ratings “%(name)s” are missing or damaged. Import them again, or remove them.")
        raise InputError(message % {"name": reference.name}) from error


def remove_reference_set(reference: ReferenceSet) -> None:
    reference.delete()
    shutil.rmtree(reference.folder, ignore_errors=True)
