import json
from typing import Any

from django.contrib import messages
from django.http import HttpRequest


def say_with_undo(request: HttpRequest, message: str, url: str, fields: dict[str, Any]) -> None:
    """The next page shows the message, with an Undo button that posts `fields` to `url`."""
    messages.success(request, message, extra_tags=json.dumps({"url": url, "fields": fields}))
