"""The films that are like one film."""

from moviesite.catalog.models import Film, Viewer
from recommender.engine import ranking
from recommender.services.dismissals import hidden_films_of
from recommender.services.kinds import current_kinds
from recommender.services.marks import ABSENT, positions
from recommender.services.trained import Trained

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
