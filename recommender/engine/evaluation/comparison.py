"""How each method would have done on this site: hide members' latest ratings, train on the rest, and compare."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from recommender.engine import classic
from recommender.engine.data import MAX_STARS, MIN_STARS, TrainingSet
from recommender.engine.evaluation.baselines import mean_stars, most_liked, unmarked
from recommender.engine.evaluation.metrics import TOP, Answer, MethodResult, judge, liked
from recommender.engine.evaluation.replay import Replay, replay
from recommender.engine.evaluation.trial import Trial, hold_out
from recommender.engine.pools import Pool
from recommender.engine.ranking import NO_FILM, recommend_films, train_ranking
from recommender.engine.stars import predict_stars, train_stars

STAGES: tuple[str, ...] = ("stars", "films", "auto", *(method.value for method in classic.Method), "popular", "replay")


@dataclass(frozen=True)
class Evaluation:
    members: int  # whose latest ratings were held out; on a large site a sample, the same for every method
    held_out: int  # ratings
    ranked_members: int  # those of them who liked a held-out film
    methods: tuple[MethodResult, ...]
    replay: Replay | None


def evaluate(
    data: TrainingSet, *, workers: int = 1, progress: Callable[[str], None] = lambda _stage: None
) -> Evaluation:
    """Call `progress` as each of STAGES starts.

    `auto` is the ranker for a returning member, and `auto-just-rated` the one for a member in the middle of rating.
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
        found = recommend_films(ranking, stars, trial.histories, just_rated=just_rated, limit=TOP, workers=workers)
        answers[name] = Answer(found.films, predicted)
    community = classic.Community.of(trial.training.marks.block(0, data.member_count), len(data.facts))
    for method in classic.Method:
        progress(method.value)
        answers[method.value] = classic_answer(trial, community, method)
    progress("popular")
    answers["popular"] = Answer(
        most_liked(trial.training, trial.histories), mean_stars(trial.training)[trial.answers.films]
    )

    results = tuple(judge(name, answer, trial.answers) for name, answer in answers.items())
    ranked_members = int(np.count_nonzero(liked(trial.answers).lengths))
    progress("replay")
    return Evaluation(
        len(trial.users), len(trial.answers.films), ranked_members, results, replay(data, workers=workers)
    )


def classic_answer(trial: Trial, community: classic.Community, method: classic.Method) -> Answer:
    """As on the site, these methods know the members only, and no reference rater."""
    answer = Answer(np.full((len(trial.users), TOP), NO_FILM, np.int32), np.empty(len(trial.answers.films)))
    for user, row in enumerate(trial.users.tolist()):
        own, others = trial.histories.block(user, user + 1), np.arange(trial.training.member_count) != row
        predictions = classic.predict_films(community, own, others, method)
        films, _ = classic.top_films(predictions, limit=TOP, allowed=unmarked(own, community.film_count))
        answer.lists[user, : len(films)] = films
        span = slice(*trial.answers.starts[user : user + 2])
        answer.stars[span] = predictions.stars[trial.answers.films[span]].clip(MIN_STARS, MAX_STARS)
    return answer
