"""An import takes several transactions, and an admin or a member may delete what it points at in between."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import IntegrityError
from django.utils.translation import gettext as _

from moviesite.core.errors import InputError

FOREIGN_KEY_VIOLATIONS = {"SQLITE_CONSTRAINT_FOREIGNKEY", "23503"}


@contextmanager
def deletions_explained() -> Iterator[None]:
    try:
        yield
    except IntegrityError as error:
        codes = {getattr(error.__cause__, name, None) for name in ("sqlite_errorname", "sqlstate")}
        if codes.isdisjoint(FOREIGN_KEY_VIOLATIONS):
            raise
        message = _("A film or an account was deleted during the import. Import the file again to finish it.")
        raise InputError(message) from error
