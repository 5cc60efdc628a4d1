import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from benchmarks.generate import generate
from recommender.engine.data import UNSCORED, WISH
from recommender.engine.evaluation import STAGES, TooLittleDataError, comparison, evaluate, most_liked
from recommender.engine.evaluation.metrics import Answer, judge
from recommender.engine.evaluation.trial import hold_out
from recommender.engine.ranking import NO_FILM
from tests.recommender.engine.stars.sites import histories, site

pytestmark = pytest.mark.filterwarnings("error")
SEVEN_MEMBERS = site([{(member + step) % 6: 10 - step % 4 for step in range(5)} for member in range(7)], 6)


def by_method(result):
    return {method.method: method for method in result.methods}


def test_seven_members_get_a_figure_for_every_method_as_json():
    stages = []

    result = evaluate(SEVEN_MEMBERS, progress=stages.append)

    assert tuple(stages) == STAGES
    assert (result.members, result.held_out, result.ranked_members) == (7, 7, 7)
    methods = json.loads(json.dumps(asdict(result), allow_nan=False))["methods"]
    assert [each["method"] for each in methods] == ["auto", "auto-just-rated", "pearson", "cosine", "item", "popular"]
    # Two films are unmarked, and the liked one is first or second.
    assert 1 / np.log2(3) <= by_method(result)["auto"].ndcg <= 1


def test_auto_predicts_every_rating_and_better_than_film_means():
    methods = by_method(evaluate(generate(members=45, films=80, ratings=1500)))

    assert methods["auto"].coverage == 1
    assert methods["auto"].rmse < methods["popular"].rmse


def test_no_method_sees_the_held_out_ratings(monkeypatch):
    answers = []
    monkeypatch.setattr(comparison, "judge", lambda _method, answer, _truth: answers.append(asdict(answer)))
    scores = SEVEN_MEMBERS.marks.scores.copy()
    scores[SEVEN_MEMBERS.marks.starts[1:] - 1] = 1

    evaluate(SEVEN_MEMBERS)
    evaluate(replace(SEVEN_MEMBERS, marks=replace(SEVEN_MEMBERS.marks, scores=scores)))

    assert len(answers) == 12
    np.testing.assert_equal(answers[:6], answers[6:])


def test_only_members_lose_their_latest_ratings_and_whatever_followed():
    keen, wishful = dict.fromkeys(range(40), 8), {0: 6, 1: UNSCORED, 2: 7, 3: 9, 4: WISH}
    data = replace(site([keen, {0: 8, 1: 8}, wishful, keen], 40), member_count=3)

    trial = hold_out(data)

    assert trial.users.tolist() == [0, 2]
    assert trial.answers.films.tolist() == [35, 36, 37, 38, 39, 3]
    assert trial.training.marks.lengths.tolist() == [35, 2, 3, 40]


def test_a_large_site_tests_a_sample_and_trains_on_all_the_rest(monkeypatch):
    monkeypatch.setattr("recommender.engine.evaluation.trial.MOST_MEMBERS", 3)

    trial = hold_out(SEVEN_MEMBERS)

    assert len(trial.users) == 3
    assert len(trial.training.marks.films) == 35 - 3


@pytest.mark.parametrize(
    "data",
    [site([], 0), site([{0: 8, 1: 8, 2: WISH}], 3), replace(SEVEN_MEMBERS, member_count=0)],
    ids=["empty", "two ratings", "only reference ratings"],
)
def test_too_little_data_is_said_plainly(data):
    with pytest.raises(TooLittleDataError, match="No member has 3 public ratings"):
        evaluate(data)


def test_one_member_who_liked_nothing_has_no_ranking_figure():
    methods = by_method(evaluate(site([{0: 4, 1: 5, 2: 6}], 4)))

    assert (methods["auto"].ndcg, methods["auto"].standard_error) == (None, None)
    assert (methods["pearson"].rmse, methods["pearson"].coverage) == (None, 0)


def test_the_figures_match_a_worked_example():
    lists = np.full((3, 10), NO_FILM, np.int32)
    lists[:, :3] = [0, 1, 2]
    truth = histories({2: 8, 5: 10, 0: 7}, {0: 9}, {1: 2})
    first = (1 / np.log2(4)) / (1 + 1 / np.log2(3))

    result = judge("any", Answer(lists, np.array([3.0, np.nan, 3.5, 4.5, 3.0])), truth)

    assert result.ndcg == pytest.approx((first + 1) / 2)
    assert result.standard_error == pytest.approx((1 - first) / 2)
    assert result.rmse == pytest.approx(np.sqrt(5 / 4))
    assert result.coverage == 4 / 5


def test_popularity_counts_likes_and_skips_marked_films():
    data = site([{0: 2, 1: 8, 2: 10}, {0: 2, 2: 9, 3: 8}, {0: 2}], 4)

    assert most_liked(data, histories({1: WISH}))[0, :4].tolist() == [2, 3, 0, NO_FILM]
