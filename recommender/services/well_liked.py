"""Fallback lists, for when there is no model or it does not know the newest films."""

from django.db.models import Exists, F, OuterRef, Q
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.ratings.explore import Selection
from moviesite.ratings.models import FilmScore, Mark, Renown
from recommender.engine.data import LIKED_SCORE
from recommender.engine.ranking import Reason
from recommender.services.choices import FilmPick, Filters
from recommender.services.kinds import doubtful_titles
from recommender.services.users import UserContext


def well_liked(user: UserContext, filters: Filters, limit: int, listed: set[int]) -> dict[int, Reason]:
    """By film id, the best first. It reads no further down the catalogue than it must."""
    own, left_out = Mark.objects.filter(member=user.member_id), user.hidden_films | listed
    fits = matching(user, filters)
    if filters.wished_only:
        fits &= Q(pk__in=own.filter(status=Mark.Status.WISH).values("film"))
    else:
        fits &= ~Q(Exists(own.filter(film=OuterRef("pk"))))
        if len(user.kinds.doubtful):
            fits &= ~Q(Exists(doubtful_titles().filter(pk=OuterRef("pk"))))
    enough = limit + len(left_out)
    scored = FilmScore.objects.filter(fits).order_by("-bayesian_mean", "pk").values_list("pk", "mean")[:enough]
    found = {pk: Reason.WELL_LIKED if mean >= LIKED_SCORE - 1 else Reason.EXPLORE for pk, mean in scored}
    renowned = Renown.objects.filter(merit__isnull=False).order_by("-merit", "-popularity", "-pk")
    others = (
        Renown.objects.filter(merit=None).order_by("-popularity", "-pk"),
        Film.objects.filter(renown=None).order_by("pk"),
    )
    for films in (renowned, *others):
        unrated = films.filter(fits, ~Exists(FilmScore.objects.filter(pk=OuterRef("pk"))))
        found |= dict.fromkeys(unrated.values_list("pk", flat=True)[: enough - len(found)], Reason.NEW)
    return dict([entry for entry in found.items() if entry[0] not in left_out][:limit])


def to_see_again(user: UserContext, filters: Filters, limit: int) -> list[FilmPick]:
    """Wishes that have been seen before, which no method ranks. They follow the others, the best rated first."""
    if not filters.wished_only or limit <= 0:
        return []
    films = Film.objects.filter(matching(user, filters), pk=OuterRef("film"))
    marks = Mark.objects.filter(Exists(films), member=user.member_id).wished().watched().select_related("film")
    best_first = marks.order_by(F("score").desc(nulls_last=True), "film")[: limit + len(user.hidden_films)]
    shown = [mark.film for mark in best_first if mark.film_id not in user.hidden_films][:limit]
    return [FilmPick(film, None, _("You want to see it again")) for film in shown]


def matching(user: UserContext, filters: Filters) -> Q:
    return Selection(
        Member(pk=user.member_id),
        genre=filters.genre_id,
        decade=filters.decade,
        series=filters.series,
        in_library=filters.in_library,
    ).condition()
