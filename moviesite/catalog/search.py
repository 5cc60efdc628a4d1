from django.db.models import Case, Min, When

from moviesite.catalog.models import NameKey
from moviesite.catalog.names import fold

MAX_RESULTS = 200


def search_films(query: str) -> dict[int, int]:
    """Films with a name that holds the query, by id, and how closely: 0 is the whole name, 1 its beginning."""
    key = fold(query)
    if not key:
        return {}
    closeness = Case(When(key=key, then=0), When(key__startswith=key, then=1), default=2)
    found = NameKey.objects.filter(key__contains=key).values("film").annotate(closeness=Min(closeness))
    return dict(found.order_by("closeness", "film").values_list("film", "closeness")[:MAX_RESULTS])
