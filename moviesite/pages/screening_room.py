"""The live region of a screening's page that holds the room's stars."""

from typing import Any

from django.http import HttpRequest, QueryDict

from moviesite.pages.navigation import id_from
from moviesite.screenings.reading import find_evening


def room_context(request: HttpRequest, query: QueryDict) -> dict[str, Any]:
    return {"evening": find_evening(request.user, id_from(query.get("screening", "")))}
