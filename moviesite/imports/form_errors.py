"""A reader's questions name the command's options. The admin has a form instead."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.imports.readers.cells import Question, UnstatedError


@contextmanager
def worded_for_the_form(name: str) -> Iterator[None]:
    try:
        yield
    except UnstatedError as error:
        if error.question == Question.SCALE:
            message = _(
                "%(file)s does not say whether a rating such as “%(cell)s” is out of 5 or 10. "
                "Upload it again, and choose under “Ratings are out of”."
            )
        elif error.question == Question.DATES:
            message = _(
                "The date “%(cell)s” in %(file)s reads both ways. Upload it again, and choose under “3/4/2024 means”."
            )
        else:
            message = _(
                "The encoding of %(file)s is in doubt (%(cell)s). Upload it again, and choose under “Encoding”."
            )
        raise InputError(message % {"file": name, "cell": error.cell}) from error
