"""Every failure has one shape: `{"error": {"code", "message", "fields"}}`."""

import logging
from collections.abc import Sequence
from enum import StrEnum
from http import HTTPStatus
from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from ninja.errors import HttpError, ValidationError
from pydantic import BaseModel, Field

from moviesite.core.outages import describe_outage
from moviesite.web.limits import RateLimitError

logger = logging.getLogger(__name__)


class Code(StrEnum):
    UNREADABLE = "unreadable"
    TOKEN_NEEDED = "token_needed"
    BAD_TOKEN = "bad_token"
    READ_ONLY = "read_only"
    NOT_FOUND = "not_found"
    WRONG_METHOD = "wrong_method"
    CONFLICT = "conflict"
    TOO_LARGE = "too_large"
    INVALID = "invalid"
    RATE_LIMITED = "rate_limited"
    SERVER_ERROR = "server_error"
    UNAVAILABLE = "unavailable"


STATUSES = {
    Code.UNREADABLE: 400,
    Code.TOKEN_NEEDED: 401,
    Code.BAD_TOKEN: 401,
    Code.READ_ONLY: 403,
    Code.NOT_FOUND: 404,
    Code.WRONG_METHOD: 405,
    Code.CONFLICT: 409,
    Code.TOO_LARGE: 413,
    Code.INVALID: 422,
    Code.RATE_LIMITED: 429,
    Code.SERVER_ERROR: 500,
    Code.UNAVAILABLE: 503,
}


class FieldProblem(BaseModel):
    field: str
    message: str


class Problem(BaseModel):
    code: Code
    message: str
    fields: list[FieldProblem] = Field(description="The parameters or fields at fault, if any.")


class Failure(BaseModel):
    error: Problem


class ApiError(Exception):
    def __init__(self, code: Code, message: str, fields: Sequence[FieldProblem] = ()) -> None:
        super().__init__(message)
        self.problem = Problem(code=code, message=message, fields=list(fields))


def replies(success: Any, *failures: int) -> dict[int, Any]:
    """What an operation may answer. Any of them refuses a bad token, and may be too slow to get a turn."""
    return {200: success} | dict.fromkeys(sorted({401, 429, *failures}), Failure)


def error_response(request: HttpRequest, error: Any) -> HttpResponse:
    problem = explained(request, error).problem
    status = STATUSES[problem.code]
    response = HttpResponse(Failure(error=problem).model_dump_json(), "application/json; charset=utf-8", status)
    if status == HTTPStatus.UNAUTHORIZED:
        response["WWW-Authenticate"] = "Bearer"
    if isinstance(error, RateLimitError):
        response["Retry-After"] = error.seconds
    return response


def explained(request: HttpRequest, error: Exception) -> ApiError:
    # Ninja reports whatever stops it from reading a body as an `HttpError`, with the cause behind it.
    if isinstance(error.__cause__ or error, RequestDataTooBig | TooManyFieldsSent):
        return ApiError(Code.TOO_LARGE, _("The request is too large."))
    match error:
        case ApiError():
            return error
        case ValidationError():
            fields = [FieldProblem(field=field_name(one["loc"]), message=one["msg"]) for one in error.errors]
            return ApiError(Code.INVALID, "; ".join(f"{one.field}: {one.message}" for one in fields), fields)
        case HttpError():
            return ApiError(Code.UNREADABLE, _("The body is not JSON in UTF-8: %(cause)s") % {"cause": error.__cause__})
        case RateLimitError():
            return ApiError(Code.RATE_LIMITED, str(error))
    if outage := describe_outage(error):
        logger.error("%s %r: %s", request.method, request.path, outage)
        return ApiError(Code.UNAVAILABLE, _("The database is busy, full or out of reach. Try again later."))
    logger.error("%s %r failed", request.method, request.path, exc_info=error)
    return ApiError(Code.SERVER_ERROR, _("Something went wrong on the server. Its log has the cause."))


def field_name(location: Sequence[str | int]) -> str:
    """Ninja's location starts with the part of the request and, for a model, the name of our own argument."""
    part, *names = map(str, location)
    return ".".join(names[1:] if part == "body" else names[-1:] if names[-1].isidentifier() else names[-2:]) or part
