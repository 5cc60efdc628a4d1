import numpy as np
import pytest

from benchmarks.generate import generate
from recommender.engine.data import MAX_STARS, MIN_STARS, UNSCORED, WISH
from recommender.engine.stars import (
    fold_in_users,
    predict_stars,
    prediction,
    stars_for_pairs,
    train_stars,
)
from tests.recommender.engine.stars.sites import histories, site, stars_table

pytestmark = pytest.mark.filterwarnings("error")
FIRST_CAMP = {0: 10, 1: 9, 2: 10, 3: 3, 4: 2, 5: 4}
SECOND_CAMP = {0: 3, 1: 4, 2: 2, 3: 9, 4: 10, 5: 10}


def table(model, *rows):
    return stars_table(model, fold_in_users(model, histories(*rows)))


@pytest.fixture(scope="module")
def data():
    return generate(members=80, films=60, ratings=1500)


@pytest.fixture(scope="module")
def model(data):
    return train_stars(data)


@pytest.fixture(scope="module")
def camps():
    return train_stars(site([FIRST_CAMP, SECOND_CAMP] * 3 + [FIRST_CAMP], 6))


def test_a_member_gets_the_same_stars_alone_as_among_others(data, model, monkeypatch):
    monkeypatch.setattr(prediction, "MEMBERS_PER_BLOCK", 7)
    rows, films = np.random.default_rng(0).integers(60, size=(2, 100))

    together = predict_stars(model, data.marks, rows, films, workers=2)

    alone = [
        predict_stars(model, data.marks.take([row]), [0], [film])[0] for row, film in zip(rows, films, strict=True)
    ]
    assert together == pytest.approx(alone, abs=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_any_small_site_gives_stars_on_the_scale_and_the_table_agrees_with_pairs(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(1, 12))

    def random_rows(fewest):
        seen = [rng.permutation(count)[: rng.integers(fewest, count + 1)] for _ in range(rng.integers(1, 8))]
        return [{film: rng.integers(WISH, 11) for film in films} for films in seen]

    labels = {kind: rng.choice(list("abc"), rng.integers(count + 1)) for kind in ("genres", "directors", "countries")}
    model = train_stars(site(random_rows(1), count, series=list(rng.integers(4, size=count)), **labels))
    user_factors, films = fold_in_users(model, histories(*random_rows(0))), rng.integers(count, size=9)

    stars = stars_table(model, user_factors, films)

    assert ((stars >= MIN_STARS) & (stars <= MAX_STARS)).all()
    rows, places = np.indices(stars.shape).reshape(2, -1)
    assert stars_for_pairs(model, user_factors, rows, films[places]) == pytest.approx(stars.ravel(), abs=1e-5)


@pytest.mark.parametrize(
    ("rows", "lowest", "highest"),
    [
        ([], 3.3, 3.7),
        ([{0: UNSCORED, 1: WISH}], 3.3, 3.7),
        ([{0: 10}], 3.5, 4.5),
        ([{0: 8, 1: 8, 2: 8}] * 30, 3.8, 4.2),
        ([{0: 2}, {1: 2}, {2: 2}], 1.5, 3.0),
    ],
    ids=["nobody", "no scores", "one rating", "identical ratings", "no overlap"],
)
def test_a_visitor_to_a_bare_site_gets_about_its_mean(rows, lowest, highest):
    data = site(rows, 3)

    stars = table(train_stars(data, previous=train_stars(data)), {})

    assert ((lowest < stars) & (stars < highest)).all()


def test_a_site_with_no_films_and_a_request_with_no_pairs_give_empty_answers(model):
    assert table(train_stars(site([], 0)), {}).shape == (1, 0)
    assert table(model).shape == (0, 60)
    assert predict_stars(model, histories(), [], []).shape == (0,)


def test_one_rating_puts_a_newcomer_in_a_camp(camps):
    visitor, fan, critic = table(camps, {}, {0: 10}, {0: 2})

    assert (fan[1:3] > visitor[1:3] + 0.5).all()
    assert (fan[3:] < visitor[3:]).all()
    assert critic[3:].min() > critic[1:3].max()


def test_more_ratings_move_a_newcomer_further(camps):
    stars = table(camps, {}, {0: 10}, {0: 10, 3: 3}, {0: 10, 3: 3, 1: 10, 5: 3})

    assert (np.diff(stars[:, 2] - stars[:, 4]) > 0).all()


def test_wishes_change_nothing(model):
    plain, wishing = table(model, {0: 9}, {0: 9, 1: WISH, 2: WISH})

    assert wishing == pytest.approx(plain, abs=1e-5)


@pytest.mark.parametrize(
    "facts",
    [{"genres": "aaabbb"}, {"directors": "aaabbb"}, {"countries": "aaabbb"}, {"series": [0, 0, 0, 1, 1, 1]}],
    ids=lambda facts: next(iter(facts)),
)
def test_a_lone_member_is_predicted_to_like_more_of_what_they_liked(facts):
    (stars,) = table(train_stars(site([], 6, **facts)), {0: 10, 1: 10, 3: 2, 4: 2})

    assert stars[2] > stars[5] + 0.25


def test_an_unrated_film_takes_after_its_directors_others():
    directors = "abcdefghij" * 6
    scores = {film: 9 if directors[film] < "f" else 4 for film in range(50)}

    (stars,) = table(train_stars(site([scores] * 10, 60, directors=directors)), {})

    assert stars[50:55].min() > stars[55:].max() + 0.5


@pytest.mark.parametrize(
    ("history", "row", "film", "message"),
    [({}, 0, 60, "60 films"), ({}, 0, -1, "60 films"), ({}, 1, 0, "1 rows"), ({60: 8}, 0, 0, "60 films")],
)
def test_an_unknown_row_or_film_is_refused(model, history, row, film, message):
    with pytest.raises(IndexError, match=message):
        predict_stars(model, histories(history), [row], [film])


def test_pairs_need_as_many_rows_as_films(model):
    with pytest.raises(ValueError, match="as many rows as films"):
        predict_stars(model, histories({}), [0], [1, 2])


@pytest.mark.parametrize("taken", [[], [1], [2, 0, 2], [0, 1, 2]])
def test_user_factors_taken_from_a_block_are_those_of_the_same_rows_folded_in_alone(model, taken):
    everyone = histories({0: 10, 1: 2, 5: 7}, {}, {1: 9, 2: 9, 3: 1, 7: 4})

    table = stars_table(model, fold_in_users(model, everyone).take(taken))

    assert table == pytest.approx(stars_table(model, fold_in_users(model, everyone.take(taken))), abs=1e-5)
