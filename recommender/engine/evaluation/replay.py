"""Replay the site's past: at each date, train on the marks so far, and see what members went on to like.

Unlike the holdout, nothing later is known, so this is the fair test against a list of what members liked lately.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import DAY, LIKED_SCORE, UNDATED, UNSCORED, Marks, TrainingSet
from recommender.engine.evaluation.baselines import first_unmarked
from recommender.engine.evaluation.metrics import TOP, MethodResult, liked, ndcg, standard_error
from recommender.engine.pools import Pool
from recommender.engine.ranking import recommend_films, train_ranking
from recommender.engine.stars import train_stars

WINDOW = 60 * DAY
FEWEST_WINDOWS = 4  # A young site's are shorter, so that its past holds this many.
FEWEST_MARKS = 10
FADING_DAYS = (30, 120, 365, 730)
FAIR_SCORE = 6
MOST_DATES, MOST_WINDOWS_SEARCHED, MOST_USERS_A_DATE = 24, 60, 1000
# Every date trains afresh, so a larger site replays fewer. A film takes about as long as this many marks.
MARKS_TO_TRAIN_ON, MARKS_PER_FILM = 3_000_000, 10


@dataclass(frozen=True)
class Question:
    """What did these members go on to like, of the films that some member had marked?"""

    moment: int
    known: Marks  # every member's marks before the moment
    histories: Marks  # one row for each member who is asked about
    answers: Marks  # the same rows


@dataclass(frozen=True)
class Replay:
    dates: int
    lists: int
    default: MethodResult
    liked_lately: MethodResult  # at the best of FADING_DAYS
    lead: float
    error_of_lead: float | None


def replay(data: TrainingSet, *, workers: int = 1) -> Replay | None:
    """None if no member has a dated past to be asked about."""
    dates = int(np.clip(MARKS_TO_TRAIN_ON // (len(data.marks.films) + MARKS_PER_FILM * len(data.facts)), 1, MOST_DATES))
    gains = [
        np.array([default_gains(data, question, workers), *liked_lately_gains(question)])
        for question in islice(latest_questions(data), dates)
    ]
    if not gains:
        return None
    ours, *baselines = np.hstack(gains)
    baseline = max(baselines, key=np.sum)
    default, lately = (
        MethodResult(name, float(each.mean()), standard_error(each), rmse=None, coverage=0.0)
        for name, each in (("replay-auto", ours), ("replay-liked-lately", baseline))
    )
    return Replay(
        len(gains), len(ours), default, lately, float(np.mean(ours - baseline)), standard_error(ours - baseline)
    )


def latest_questions(data: TrainingSet) -> Iterator[Question]:
    """Newest first, for windows that do not overlap."""
    members = data.marks.block(0, data.member_count)
    dated = members.moments[(members.moments != UNDATED) & (members.moments <= data.now)]
    if not len(dated):
        return
    first, end = int(dated.min()), int(dated.max()) + 1
    window = int(np.clip((end - first) // FEWEST_WINDOWS, DAY, WINDOW))
    for moment in range(end - window, max(first - window, UNDATED), -window)[:MOST_WINDOWS_SEARCHED]:
        if question := question_at(members, moment, window):
            yield question


def question_at(members: Marks, moment: int, window: int = WINDOW) -> Question | None:
    known = members.where(members.moments < moment)
    soon = liked(members.where((members.moments >= moment) & (members.moments < moment + window)))
    answers = soon.where(np.isin(soon.films, known.films))
    rows = np.flatnonzero((known.lengths >= FEWEST_MARKS) & (answers.lengths > 0))
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:MOST_USERS_A_DATE])
    return Question(moment, known, known.take(rows), answers.take(rows)) if len(rows) else None


def default_gains(data: TrainingSet, question: Question, workers: int) -> NDArray[np.float64]:
    """Each list's nDCG. Like the baseline, it chooses among the films that members had marked."""
    past = data.marks.where(data.marks.moments < question.moment)
    member_count = int(np.count_nonzero(question.known.lengths))
    training = TrainingSet(past.take(np.flatnonzero(past.lengths)), member_count, data.facts, question.moment)
    ranking, stars = train_ranking(training, pool=Pool(workers)), train_stars(training, pool=Pool(workers))
    allowed = np.bincount(question.known.films, minlength=len(data.facts)) > 0
    found = recommend_films(
        ranking, stars, question.histories, just_rated=False, limit=TOP, allowed=allowed, workers=workers
    )
    return ndcg(found.films, question.answers)


def liked_lately_gains(question: Question) -> list[NDArray[np.float64]]:
    """Each list's nDCG, at each of FADING_DAYS."""
    orders = (liked_lately(question.known, question.moment, fading) for fading in FADING_DAYS)
    return [ndcg(first_unmarked(order, question.histories), question.answers) for order in orders]


def liked_lately(marks: Marks, moment: int, fading_days: int) -> NDArray[np.intp]:
    """Films in order. A like counts in full, a film without stars for less and a fair one for less still."""
    scores = marks.scores
    liking = np.select([scores >= LIKED_SCORE, scores >= FAIR_SCORE, scores == UNSCORED], [1, 0.4, 0.6])
    heat = np.bincount(marks.films, liking * np.exp((marks.moments - moment) / DAY / fading_days))
    return np.argsort(-heat, kind="stable")
