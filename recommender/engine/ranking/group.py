"""Films for several people to watch together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import UNSCORED, WISH, Floats, Marks
from recommender.engine.ranking.candidates import select_candidates
from recommender.engine.ranking.features import compute_features
from recommender.engine.ranking.histories import NO_FILM, Films, weigh
from recommender.engine.ranking.pipeline import check_request, predict_candidates
from recommender.engine.ranking.rerank import spread_series, worth_of_stars
from recommender.engine.ranking.training import RankingModel
from recommender.engine.stars import StarsModel, fold_in_users

Counts = NDArray[np.int64]

SHORTLIST = 400  # films scored for every person, which bounds the cost of a large group
VOTES_PER_WISH = 5
DISLIKE_BELOW, STARS_OF_A_WISH = 2.75, 4.0
# In a large group somebody dislikes every film, so the least happy fifth speaks in place of the least happy person.
LEAST_HAPPY_SHARE, LEAST_HAPPY_WEIGHT = 0.2, 3.0
# Each is what a film gains or loses if it holds for the whole group.
WISH_BONUS, SEEN_PENALTY, OBJECTION_PENALTY = 6.0, 6.0, 10.0


@dataclass(frozen=True)
class GroupPicks:
    """Films, best first and with no padding, and for each a number of people."""

    films: Films
    unseen: Counts
    wishing: Counts
    may_dislike: Counts


def group_films(
    ranking: RankingModel,
    stars: StarsModel,
    histories: Marks,
    *,
    limit: int,
    allowed: NDArray[np.bool_] | None = None,
    wishes_again: Counts | None = None,
    objections: Counts | None = None,
) -> GroupPicks:
    """Films that most of the group have not seen, or wish to see again.

    `wishes_again` and `objections` count people for each of the model's films. Objections change only the order.
    """
    check_request(ranking, limit, films=histories.films, allowed=allowed)
    _, leader = ranking.voices[0]
    signals, people = leader.signals, len(histories)
    nobody = np.zeros(signals.film_count, np.int64)
    again = nobody if wishes_again is None else wishes_again
    seen = np.bincount(histories.films[histories.scores != WISH], minlength=signals.film_count)
    wishes = np.bincount(histories.films[histories.scores == WISH], minlength=signals.film_count) + again
    is_open = 2 * (seen - again) < people
    if allowed is not None:
        is_open &= allowed
    if not is_open.any():
        return GroupPicks(np.empty(0, np.int32), nobody[:0], nobody[:0], nobody[:0])

    weighted = weigh(histories, signals.statistics.usual_stars)
    lists = select_candidates(signals, weighted, ranking.config, just_rated=False, at_least=limit, allowed=is_open)
    votes = np.bincount(lists[lists != NO_FILM], minlength=signals.film_count) + VOTES_PER_WISH * wishes * is_open
    most_voted = np.argsort(-votes, kind="stable")[: min(max(SHORTLIST, limit), np.count_nonzero(votes))]
    films = np.sort(most_voted).astype(np.int32)
    candidates = np.tile(films, (people, 1))
    interest = leader.ranker(just_rated=False).score(compute_features(signals, weighted, candidates))
    predicted = predict_candidates(stars, fold_in_users(stars, histories), candidates)

    # What someone has said of a film counts in place of what the model expects of them.
    scores, is_marked = marks_of(histories, films)
    is_wished, is_seen = is_marked & (scores == WISH), is_marked & (scores != WISH)
    predicted = np.where(is_wished, np.maximum(predicted, STARS_OF_A_WISH), predicted)
    predicted = np.where(is_seen & (scores > UNSCORED), scores / 2, predicted).astype(np.float32)
    # The ranker overrates a film that is in the history itself.
    interest = np.where(is_marked, np.median(interest, axis=1, keepdims=True), interest)
    interest = np.where(is_wished, interest.max(axis=1, keepdims=True), interest)

    least = np.quantile(predicted, LEAST_HAPPY_SHARE, axis=0, method="lower")
    merits = interest.mean(axis=0) + LEAST_HAPPY_WEIGHT * least + worth_of_stars(predicted).mean(axis=0)
    # The root lets a handful of wishes tell in a large group.
    merits += WISH_BONUS * np.sqrt(wishes[films] / people) - SEEN_PENALTY * (seen - again)[films] / people
    if objections is not None:
        merits -= OBJECTION_PENALTY * objections[films] / people
    best = spread_series(films[None], merits[None], signals.series, limit)[0]
    chosen = films[best]
    return GroupPicks(chosen, people - seen[chosen], wishes[chosen], (predicted[:, best] < DISLIKE_BELOW).sum(axis=0))


def marks_of(histories: Marks, films: Films) -> tuple[Floats, NDArray[np.bool_]]:
    """Rows by `films`, which are sorted: the score of each mark, and where there is one."""
    marks = histories.where(np.isin(histories.films, films))
    places = np.arange(len(marks)).repeat(marks.lengths), np.searchsorted(films, marks.films)
    scores, is_marked = np.zeros((len(marks), len(films)), np.float32), np.zeros((len(marks), len(films)), np.bool_)
    scores[places], is_marked[places] = marks.scores, True
    return scores, is_marked
