"""The films that are like one film."""

from moviesite.catalog.models import Film, Viewer
from recommender.engine import ranking
from recommender.services.cache import Cache
from recommender.services.dismissals import hidden_films_of
from recommender.services.kinds import Kinds, current_kinds
from recommender.services.marks import ABSENT, Ids, positions
from recommender.services.trained import Trained
from recommender.services.users import UserContext

MORE_AMONG_SERIES = 100
FILMS_CACHED = 5000

recent_films = Cache[Ids](FILMS_CACHED)


def most_alike(trained: Trained, column: int, count: int) -> Ids:
    """It depends on the model alone, and is the same for every reader."""

    def find(_outdated: Ids | None) -> Ids:
        return trained.film_ids[ranking.similar_films(trained.model.ranking, column, count)]

    return recent_films.get(trained, None, find, key=(column, count))


def similar_films(trained: Trained | None, film: Film, viewer: Viewer, *, limit: int) -> list[int]:
    return similar_except(trained, film, current_kinds(trained), hidden_films_of(viewer), limit) if trained else []


def similar_films_for(user: UserContext, film: Film, *, limit: int) -> list[int]:
    """As `similar_films`, with no query."""
    return similar_except(user.trained, film, user.kinds, user.hidden_films, limit) if user.trained else []


def similar_except(trained: Trained, film: Film, kinds: Kinds, hidden: set[int], limit: int) -> list[int]:
    if (column := int(positions(trained.film_ids, film.pk))) == ABSENT:
        return []
    enough = limit + len(hidden)
    for wanted in (enough, enough + MORE_AMONG_SERIES):
        alike = most_alike(trained, column, wanted)
        if (is_film := kinds.films_among(alike)).all():
            break
    return [film_id for film_id in alike[is_film].tolist() if film_id not in hidden][:limit]
