"""What the operations that change something have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from moviesite.api.errors import ApiError, Code, FieldProblem, replies
from moviesite.core.errors import InputError

REFUSALS = (400, 403, 404, 409, 413, 422, 429)


def created(success: Any, *failures: int) -> dict[int, Any]:
    """`replies`, with 201 for 200."""
    answers = replies(success, *failures)
    return {201: answers.pop(200)} | answers


def no_content(*failures: int) -> dict[int, Any]:
    """`replies`, with 204 for 200."""
    answers = replies(None, *failures)
    return {204: answers.pop(200)} | answers


@contextmanager
def all_or_nothing() -> Iterator[None]:
    with conflicts_refused(), transaction.atomic():
        yield


@contextmanager
def conflicts_refused() -> Iterator[None]:
    """A change that breaks a rule is answered with 409."""
    try:
        yield
    except ValidationError as error:
        causes = error.message_dict if hasattr(error, "error_dict") else {}
        fields = [FieldProblem(field=field, message=" ".join(messages)) for field, messages in causes.items()]
        raise ApiError(Code.CONFLICT, " ".join(error.messages), fields) from error
    except InputError as error:
        raise ApiError(Code.CONFLICT, str(error)) from error
