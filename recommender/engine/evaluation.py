"""How each method would have done on this site: hide members' latest ratings, train on the rest, and compare."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recommender.engine import classic
from recommender.engine.data import LIKED_SCORE, MAX_STARS, MIN_STARS, UNSCORED, Marks, TrainingSet
from recommender.engine.pools import Pool
from recommender.engine.ranking import NO_FILM, rank_films, train_ranking
from recommender.engine.stars import predict_stars, train_stars

TOP = 10
DISCOUNTS = 1 / np.log2(np.arange(TOP) + 2)
MOST_HELD_OUT = 5  # of one member's ratings
RATINGS_PER_HELD_OUT = 5
FEWEST_RATINGS = 3
MOST_MEMBERS = 2000
# A classic method reads nearly every rating for each member, so a larger site tests fewer members.
RATINGS_TO_READ = 2_000_000_000
FEWEST_SAMPLED = 100
POPULAR_DAMPING = 5
STAGES: tuple[str, ...] = ("stars", "films", "auto", *(method.value for method in classic.Method), "popular")


class TooLittleDataError(ValueError):
    """No member has enough public ratings to hide one."""


@dataclass(frozen=True)
class MethodResult:
    """A figure that the held-out ratings cannot give is None."""

    method: str  # auto, auto-just-rated, pearson, cosine, item or popular
    ndcg: float | None  # at TOP, over the members who liked a held-out film
    standard_error: float | None
    rmse: float | None  # in stars, over only the held-out ratings that it predicts
    coverage: float  # the share of held-out ratings that it predicts


@dataclass(frozen=True)
class Evaluation:
    members: int  # whose latest ratings were held out; on a large site a sample, the same for every method
    held_out: int  # ratings
    ranked_members: int  # those of them who liked a held-out film
    methods: tuple[MethodResult, ...]


@dataclass(frozen=True)
class Trial:
    training: TrainingSet
    askers: NDArray[np.intp]  # rows of `training`
    histories: Marks  # one row for each asker
    answers: Marks  # one row for each asker


@dataclass(frozen=True)
class Answer:
    lists: NDArray[np.int32]  # askers by TOP, filled with NO_FILM
    stars: NDArray[np.float64]  # for each held-out rating, or NaN


def evaluate(
    data: TrainingSet, *, workers: int = 1, progress: Callable[[str], None] = lambda _stage: None
) -> Evaluation:
    """Call `progress` as each of STAGES starts.

    `auto` is the blend for a returning member, and `auto-just-rated` the one for a member in the middle of rating.
    Training starts cold, as the site's own model has seen the answers. It does see what others rated later.
    """
    trial = hold_out(data)
    progress("stars")
    stars = train_stars(trial.training, pool=Pool(workers))
    progress("films")
    ranking = train_ranking(trial.training, pool=Pool(workers))

    progress("auto")
    predicted = predict_stars(stars, trial.histories, trial.answers.rows, trial.answers.films, workers=workers)
    answers = {}
    for name, just_rated in (("auto", False), ("auto-just-rated", True)):
        found = rank_films(ranking, stars, trial.histories, just_rated=just_rated, limit=TOP, workers=workers)
        answers[name] = Answer(found.films, predicted)
    community = classic.Community(trial.training.marks.block(0, data.member_count), len(data.facts), workers=workers)
    for method in classic.Method:
        progress(method.value)
        answers[method.value] = answer_classically(trial, community, method)
    progress("popular")
    answers["popular"] = Answer(
        most_liked(trial.training, trial.histories), mean_stars(trial.training)[trial.answers.films]
    )

    results = tuple(judge(name, answer, trial.answers) for name, answer in answers.items())
    ranked_members = int(np.count_nonzero(liked(trial.answers).lengths))
    return Evaluation(len(trial.askers), len(trial.answers.films), ranked_members, results)


def hold_out(data: TrainingSet) -> Trial:
    """Hide the latest ratings of members, never of reference raters, and whatever else they marked from then on."""
    members = data.marks.block(0, data.member_count)
    counts = members.rated().lengths
    askers = np.flatnonzero(counts >= FEWEST_RATINGS)
    if not len(askers):
        raise TooLittleDataError(f"No member has {FEWEST_RATINGS} public ratings yet, so none can be held out.")
    most = int(np.clip(RATINGS_TO_READ // len(members.films), FEWEST_SAMPLED, MOST_MEMBERS))
    askers = np.sort(np.random.default_rng(0).permutation(askers)[:most])

    hidden = np.zeros(len(data.marks.films), np.bool_)
    for row in askers.tolist():
        start, stop = members.starts[row : row + 2]
        ratings = np.flatnonzero(members.scores[start:stop] > UNSCORED)
        count = min(max(len(ratings) // RATINGS_PER_HELD_OUT, 1), MOST_HELD_OUT)
        hidden[start + ratings[-count] : stop] = True
    known = data.marks.where(~hidden)
    answers = data.marks.where(hidden).take(askers).rated()
    return Trial(replace(data, marks=known), askers, known.take(askers), answers)


def answer_classically(trial: Trial, community: classic.Community, method: classic.Method) -> Answer:
    """As on the site, these methods know the members only, and no reference rater."""
    answer = Answer(np.full((len(trial.askers), TOP), NO_FILM, np.int32), np.empty(len(trial.answers.films)))
    for asker, row in enumerate(trial.askers.tolist()):
        own, others = trial.histories.block(asker, asker + 1), np.arange(trial.training.member_count) != row
        predictions = classic.predict_films(community, own, others, method)
        films, _ = classic.rank_films(predictions, limit=TOP, allowed=unmarked(own, community.film_count))
        answer.lists[asker, : len(films)] = films
        span = slice(*trial.answers.starts[asker : asker + 2])
        answer.stars[span] = predictions.stars[trial.answers.films[span]].clip(MIN_STARS, MAX_STARS)
    return answer


def most_liked(data: TrainingSet, histories: Marks, counted: NDArray[np.bool_] | bool = True) -> NDArray[np.int32]:
    """For each row, the films it has not marked that have the most likes among the `counted` marks."""
    film_count = len(data.facts)
    likes = np.bincount(data.marks.films[(data.marks.scores >= LIKED_SCORE) & counted], minlength=film_count)
    order, lists = np.argsort(-likes, kind="stable"), np.full((len(histories), TOP), NO_FILM, np.int32)
    for row in range(len(histories)):
        films = order[unmarked(histories.block(row, row + 1), film_count)[order]][:TOP]
        lists[row, : len(films)] = films
    return lists


def mean_stars(data: TrainingSet) -> NDArray[np.float64]:
    """Each film's, damped toward the site's."""
    rated, film_count = data.marks.rated(), len(data.facts)
    totals = np.bincount(rated.films, rated.scores, film_count) + POPULAR_DAMPING * rated.scores.mean()
    return np.asarray(totals / (np.bincount(rated.films, minlength=film_count) + POPULAR_DAMPING) / 2, np.float64)


def judge(method: str, answer: Answer, truth: Marks) -> MethodResult:
    gains = ndcg(answer.lists, truth)
    errors = (answer.stars - truth.scores / 2)[~np.isnan(answer.stars)]
    return MethodResult(
        method=method,
        ndcg=float(gains.mean()) if len(gains) else None,
        standard_error=float(gains.std(ddof=1) / np.sqrt(len(gains))) if len(gains) > 1 else None,
        rmse=float(np.sqrt(np.mean(errors**2))) if len(errors) else None,
        coverage=len(errors) / len(truth.films),
    )


def ndcg(lists: NDArray[np.int32], truth: Marks) -> NDArray[np.float64]:
    """For each row of `truth` that has a liked film. Those are the hits."""
    hits = liked(truth)
    found = np.bincount(hits.rows, (lists[hits.rows] == hits.films[:, None]) @ DISCOUNTS, len(hits))
    judged = hits.lengths > 0
    return np.asarray(found[judged] / np.cumsum(DISCOUNTS)[np.minimum(hits.lengths[judged], TOP) - 1], np.float64)


def liked(marks: Marks) -> Marks:
    return marks.where(marks.scores >= LIKED_SCORE)


def unmarked(own: Marks, film_count: int) -> NDArray[np.bool_]:
    allowed = np.ones(film_count, np.bool_)
    allowed[own.films] = False
    return allowed
