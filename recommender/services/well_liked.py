"""What stands in for a model that is missing, or that does not know the newest films."""

from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, OuterRef, Q

from moviesite.catalog.models import Film
from moviesite.ratings.explore import Selection
from moviesite.ratings.models import FilmScore, Mark
from recommender.engine.data import LIKED_SCORE
from recommender.engine.ranking import Reason
from recommender.services.askers import Asker
from recommender.services.choices import Filters


def well_liked(asker: Asker, filters: Filters, limit: int, listed: set[int]) -> dict[int, Reason]:
    """By film id, the best first. It reads no further down the catalogue than it must."""
    own, left_out = Mark.objects.filter(member=asker.member_id), asker.hidden_films | listed
    fits = Selection(AnonymousUser(), genre=filters.genre_id, decade=filters.decade).condition()
    if filters.wished_only:
        fits &= Q(pk__in=own.wished().values("film"))
    else:
        fits &= ~Q(Exists(own.filter(film=OuterRef("pk"))))
    enough = limit + len(left_out)
    scored = FilmScore.objects.filter(fits).order_by("-standing", "pk").values_list("pk", "mean")[:enough]
    found = {pk: Reason.WELL_LIKED if mean >= LIKED_SCORE - 1 else Reason.EXPLORE for pk, mean in scored}
    unrated = Film.objects.filter(fits, site_score=None).order_by("pk").values_list("pk", flat=True)
    found |= dict.fromkeys(unrated[: enough - len(found)], Reason.NEW)
    return dict([entry for entry in found.items() if entry[0] not in left_out][:limit])
