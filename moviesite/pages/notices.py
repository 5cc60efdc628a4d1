"""Messages that the next page shows. `parts/notice.html` reads their buttons from `extra_tags`, as JSON."""

import json
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse


def notify(request: HttpRequest, message: str, *, level: int = messages.SUCCESS, **data: Any) -> None:
    """`data` may hold `undo`, the fields that an Undo button posts to `url`, an `offer` and a `saved_draft`."""
    messages.add_message(request, level, message, extra_tags=json.dumps(data) if data else "")


def refuse(request: HttpRequest, message: str, back: str, **data: Any) -> HttpResponse:
    """A script gets the message as JSON. A plain form is redirected to `back`, which shows it."""
    if "HX-Request" in request.headers:
        return JsonResponse({"message": message} | data, status=400)
    notify(request, message, level=messages.ERROR, **data)
    return HttpResponseRedirect(back)
