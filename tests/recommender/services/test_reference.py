import pytest
from django.core.management import CommandError

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.ratings.models import FilmScore, Mark
from moviesite.ratings.services import rate_film
from recommender.models import ReferenceSet


@pytest.fixture
def movielens(tmp_path):
    """Forty raters of long ago: the odd ones love the odd films, and the even ones the even."""
    folder = tmp_path / "ml-tiny"
    folder.mkdir()
    films = range(1, 31)
    (folder / "movies.csv").write_text(
        "movieId,title,genres\n" + "".join(f"{n},No. {n}x (1990),Drama\n" for n in films)
    )
    ratings = [
        f"{rater},{film},{5 if film % 2 == rater % 2 else 1.5},{10**9 + (rater * film) % 977}\n"
        for rater in range(1, 41)
        for film in films
        if (rater // 2 + film // 2) % 3 and (film % 2 == rater % 2 or (film + rater) % 5 == 0)
    ]
    (folder / "ratings.csv").write_text("userId,movieId,rating,timestamp\n" + "".join(ratings))
    return folder


def test_reference_ratings_train_a_site_of_one_and_are_nothing_else(run, movielens, mei):
    run("import_data", movielens)
    assert (Member.objects.count(), Mark.objects.count(), FilmScore.objects.count()) == (1, 0, 0)
    assert not any("Popular" in row["reason"] for row in run("recommend", "mei", "--format", "csv").rows)

    for number in (1, 3, 5):
        rate_film(mei, Film.objects.get(title_en=f"No. {number}x"), score=10)

    assert {int(row["title"][4:-1]) % 2 for row in run("recommend", "mei", "--format", "csv").rows} == {1}
    assert run("recommend", "mei", "--people", "--format", "csv").rows == []


def test_an_operator_lists_and_removes_a_set(run, movielens):
    run("import_data", movielens)
    run("import_data", movielens)
    [row] = run("reference_ratings", "--format", "csv").rows
    folder = ReferenceSet.objects.get().folder
    assert (row["name"], row["raters"]) == ("ml-tiny", "40")

    run("reference_ratings", "--remove", row["id"])

    assert not folder.exists()
    assert "and 0 reference ratings of 30 films" in run("precompute_recommendations").err


def test_a_damaged_set_is_named_and_importing_it_again_mends_it(run, movielens):
    run("import_data", movielens)
    (ReferenceSet.objects.get().folder / "scores.npy").write_bytes(b"")
    with pytest.raises(CommandError, match="“ml-tiny” are missing or damaged"):
        run("precompute_recommendations")

    run("import_data", movielens)
    assert "Stored both panels" in run("precompute_recommendations").err
