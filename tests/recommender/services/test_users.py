from dataclasses import astuple
from unittest import mock

import numpy as np
import pytest

from moviesite.ratings.models import Mark
from moviesite.ratings.services import rate_film, remove_mark, set_privacy
from recommender.engine.stars import prediction
from recommender.services import own_marks
from recommender.services.marks import read_marks
from recommender.services.prediction import films_for, stars_for, stars_for_each
from recommender.services.similarity import people_for_each
from recommender.services.training import precompute
from recommender.services.users import read_user_contexts, user_context

CHANGES = {
    "nothing": lambda member, films: None,
    "a new rating": lambda member, films: rate_film(member, films[2], score=3),
    "a private rating": lambda member, films: rate_film(member, films[2], score=3, private=True),
    "a hidden mark": lambda member, films: set_privacy(member, films[0], private=True),
    "a removed mark": lambda member, films: remove_mark(member, films[0]),
}


@pytest.fixture
def known_mei(club, mei):
    rate_film(mei, club.crime[1], score=10)
    rate_film(mei, club.crime[0], score=8)
    precompute(workers=1)
    return mei


@pytest.mark.parametrize("change", CHANGES)
def test_a_user_has_their_marks_of_this_moment_before_and_after_the_next_precompute(club, known_mei, omar, change):
    ids = np.array(sorted([known_mei.pk, omar.pk]))
    CHANGES[change](known_mei, club.crime)
    expected = read_marks(Mark.objects.all(), ids)

    before = read_user_contexts(ids.tolist())
    precompute(workers=1)

    for found in before, read_user_contexts(ids.tolist()):
        for row, user in enumerate(found):
            np.testing.assert_equal(astuple(user.marks), astuple(expected.block(row, row + 1)))


def test_an_unchanged_public_history_is_not_read_from_the_database(known_mei):
    with mock.patch.object(own_marks, "read_whole_histories", wraps=own_marks.read_whole_histories) as read:
        assert user_context(known_mei).rating_count == 2

    assert read.call_args.args[0].tolist() == []


def test_films_people_and_predicted_stars_share_one_fold_in(club, mei):
    rate_film(mei, club.crime[0], score=10)
    user, film = user_context(mei), club.crime[1]

    with mock.patch.object(prediction, "fit_residual_model", wraps=prediction.fit_residual_model) as fit:
        assert films_for(user, limit=3)
        assert people_for_each([user], limit=3)[0]
        stars = stars_for(user, film)

    assert fit.call_count == 1
    assert [[stars]] == stars_for_each([user], [[film.pk]])
