"""Lists of films that are not one member's own: films alike, and films for a first visit."""

from django.contrib.auth.models import AnonymousUser

from moviesite.catalog.models import Film, Viewer
from moviesite.db.bulk import integer_columns
from moviesite.ratings.explore import Selection
from moviesite.ratings.models import Renown
from recommender.engine import ranking
from recommender.services.dismissals import hidden_films_of
from recommender.services.kinds import current_kinds
from recommender.services.marks import ABSENT, positions
from recommender.services.trained import Trained

FIRST_VISIT_FILMS = 200
MORE_AMONG_SERIES = 100


def similar_films(trained: Trained | None, film: Film, viewer: Viewer, *, limit: int) -> list[int]:
    if trained is None or (column := int(positions(trained.film_ids, film.pk))) == ABSENT:
        return []
    hidden = hidden_films_of(viewer)
    kinds, enough = current_kinds(trained), limit + len(hidden)
    for wanted in (enough, enough + MORE_AMONG_SERIES):
        alike = trained.film_ids[ranking.similar_films(trained.model.ranking, column, wanted)]
        if (is_film := kinds.films_among(alike)).all():
            break
    return [film_id for film_id in alike[is_film].tolist() if film_id not in hidden][:limit]


def first_visit_films(trained: Trained | None) -> list[int]:
    """Widely seen films that say much about a taste or, until a model can tell which, just the best known."""
    kinds = current_kinds(trained)
    if trained is None or (kinds.has_catalogue and trained.has_few_marks):
        best_known = Renown.objects.filter(Selection(AnonymousUser()).condition()).order_by("-popularity", "-pk")
        [found] = integer_columns(best_known.values_list("pk")[:FIRST_VISIT_FILMS])
    else:
        found = trained.film_ids[ranking.first_visit_films(trained.model.ranking, FIRST_VISIT_FILMS)]
    film_ids: list[int] = found[kinds.films_among(found)].tolist()
    return film_ids
