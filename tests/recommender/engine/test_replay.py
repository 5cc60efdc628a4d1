from dataclasses import replace

import numpy as np
import pytest

from benchmarks.generate import generate
from recommender.engine.data import DAY, UNDATED, WISH, Marks
from recommender.engine.evaluation import replay as replaying
from recommender.engine.evaluation.replay import latest_questions, liked_lately, question_at, replay

NOW = 20_000 * DAY
CLUB = generate(members=25, films=120, ratings=1500)


def marks_of(*marks):
    """Each is a row, a film, a score and how many days ago."""
    rows, films, scores, days = np.array(marks).T
    return Marks.from_columns(rows, films, scores, NOW - days * DAY, row_count=rows.max() + 1)


def club_of_age(days):
    moments = np.random.default_rng(0).integers(NOW - days * DAY, NOW, len(CLUB.marks.films))
    marks = Marks.from_columns(CLUB.marks.rows, CLUB.marks.films, CLUB.marks.scores, moments, row_count=25)
    return replace(CLUB, marks=marks, now=NOW)


def test_a_recent_like_beats_older_ones_only_when_they_fade_quickly():
    marks = marks_of((0, 0, 10, 100), (1, 0, 8, 100), (0, 1, 8, 1), (0, 2, 2, 1), (1, 2, WISH, 1))

    assert liked_lately(marks, NOW, 30).tolist() == [1, 0, 2]
    assert liked_lately(marks, NOW, 730).tolist() == [0, 1, 2]


def test_an_answer_is_a_known_film_liked_within_the_window_by_a_member_with_a_past():
    past = [(0, film, 8, 5) for film in range(10)] + [(1, film, 8, 5) for film in (10, 11, 12)]
    later = [(0, 10, 8, -1), (0, 11, 7, -1), (0, 12, 10, -61), (0, 13, 10, -1), (1, 0, 10, -1)]

    question = question_at(marks_of(*past, *later), NOW)

    assert question.answers.films.tolist() == [10]
    assert question.histories.films.tolist() == list(range(10))


def test_a_club_of_one_month_is_replayed_and_training_sees_nothing_later(monkeypatch):
    trained, train = [], replaying.train_stars
    monkeypatch.setattr(replaying, "train_stars", lambda data, pool: trained.append(data) or train(data, pool=pool))

    result = replay(club_of_age(30))

    assert result.dates == len(trained) == 3
    assert all(data.marks.moments.max() < data.now < NOW for data in trained)
    assert result.lists > 40
    assert result.lead == pytest.approx(result.default.ndcg - result.liked_lately.ndcg)


def test_a_large_site_replays_one_date_and_a_sample(monkeypatch):
    monkeypatch.setattr(replaying, "MARKS_TO_TRAIN_ON", 100)
    monkeypatch.setattr(replaying, "MOST_USERS_A_DATE", 4)

    result = replay(club_of_age(400))

    assert (result.dates, result.lists) == (1, 4)


@pytest.mark.parametrize("moment", [UNDATED, NOW, NOW + DAY])
def test_marks_of_one_moment_leave_nothing_to_replay(moment):
    marks = replace(CLUB.marks, moments=np.full_like(CLUB.marks.moments, moment))

    assert not list(latest_questions(replace(CLUB, marks=marks, now=NOW)))
