from dataclasses import replace

import numpy as np
import pytest

from recommender.engine.data import DAY, LIKED_SCORE, WISH, Marks
from recommender.engine.ranking import NO_FILM, Reason
from tests.recommender.engine.ranking.sites import FILMS, NOW, facts, histories, loving, of_taste, site, trained, untidy


def reason_for(model, film, history=None, **options):
    result, reasons = model.explain(history or histories({}), **options)
    return Reason(reasons.kinds[0, result.films[0].tolist().index(film)])


@pytest.mark.parametrize("just_rated", [False, True])
def test_removing_a_named_mark_lowers_the_films_score(town, town_data, just_rated):
    rows = Marks.stack(town_data.marks.block(0, 4), untidy(8, FILMS, most=50))
    result, reasons = town.explain(rows, just_rated=just_rated, include_wished=True)
    named = np.argwhere(reasons.because != NO_FILM)

    assert len(named) > 100
    for row, rank, slot in named:
        history, film, cause = rows.take([row]), result.films[row, rank], reasons.because[row, rank, slot]
        assert cause != film
        assert town.score(history.where(history.films != cause), film, just_rated=just_rated) < result.scores[row, rank]


def test_a_disliked_film_is_never_a_reason_and_a_liked_one_comes_first(town):
    rows = untidy(40, FILMS, most=30)
    _, reasons = town.explain(rows, limit=24)

    np.testing.assert_array_equal(reasons.because[..., 0] != NO_FILM, reasons.kinds == Reason.MARKS)
    for row in range(len(rows)):
        history = rows.take([row])
        score_of = dict(zip(history.films, history.scores, strict=True))
        for because in reasons.because[row]:
            scores = [score_of[film] for film in because if film != NO_FILM]
            assert not set(scores) & {1, 2, 3, 4, 5}
            liked = [score >= LIKED_SCORE for score in scores]
            assert liked == sorted(liked, reverse=True)


def test_a_member_with_two_tastes_is_given_the_marks_of_the_films_own_taste(town):
    result, reasons = town.explain(histories(loving([*of_taste(0, 0, 6), *of_taste(1, 0, 6)]), step=0), limit=20)

    assert (reasons.kinds == Reason.MARKS).all()
    assert (reasons.because[0, :, 0] % 4 == result.films[0] % 4).all()


def test_a_wish_can_be_a_reason(town):
    assert town.explain(histories({4: WISH}))[1].because[0, 0].tolist() == [4, NO_FILM]


def test_popular_now_needs_three_members_and_ends_by_the_real_clock():
    model = trained(site({0: 8, 1: 8}, {0: 8, 1: 8}, {0: 8}, film_facts=facts(3)))

    assert reason_for(model, 0) == Reason.POPULAR_NOW
    assert reason_for(model, 1) != Reason.POPULAR_NOW
    assert reason_for(model, 0, now=NOW + 15 * DAY) != Reason.POPULAR_NOW


@pytest.mark.parametrize(
    ("member_count", "moment", "score"),
    [(2, NOW - 60, 8), (5, NOW - 20 * DAY, 8), (5, NOW + DAY, 8), (5, 0, 8), (5, NOW - 60, 2)],
    ids=["reference", "old", "future", "undated", "disliked"],
)
def test_other_marks_never_make_a_film_popular_now(member_count, moment, score):
    data = replace(site(*[{0: score}] * 5, film_facts=facts(2), moment=moment), member_count=member_count)

    assert reason_for(trained(data), 0) != Reason.POPULAR_NOW


def test_without_marks_to_name_a_film_is_well_liked_new_or_just_worth_exploring():
    model = trained(site(*[{0: 10, 1: 6}] * 5, {3: 10}, film_facts=facts(4), moment=NOW - 99 * DAY))

    reasons = [reason_for(model, film) for film in range(4)]

    assert reasons == [Reason.WELL_LIKED, Reason.EXPLORE, Reason.NEW, Reason.EXPLORE]
