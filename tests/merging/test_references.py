import numpy as np
import pytest

from moviesite.catalog.models import Film, MergedFilm
from moviesite.merging.films import merge_films
from moviesite.ratings.models import ReferenceScore
from recommender.engine.data import Marks
from recommender.models import ReferenceSet
from recommender.services import schedule
from recommender.services.reference import after_merges, read_reference_set


@pytest.fixture
def load(run, tmp_path):
    """Rater 1 rated both Solaris and Solyaris."""

    def load_set():
        (tmp_path / "movies.csv").write_text("movieId,title\n1,Solaris (1972)\n2,Solyaris (1972)\n3,Up (2009)\n")
        rows = ["userId,movieId,rating,timestamp", "1,2,5,30", "1,1,1,10", "1,3,3,20", "2,2,4,10", "3,1,3,10", ""]
        (tmp_path / "ratings.csv").write_text("\n".join(rows))
        run("import_data", tmp_path)

    return load_set


def merge_solaris():
    return merge_films(Film.objects.get(title_en="Solaris"), Film.objects.get(title_en="Solyaris"))


def test_reference_ratings_count_for_the_film_that_stays_and_are_not_loaded_twice(load):
    load()
    first, film = ReferenceSet.objects.get(), merge_solaris()
    assert ReferenceScore.objects.values_list("count", "mean").get(film=film) == (3, 8)

    load()

    assert (ReferenceSet.objects.get(), Film.objects.count()) == (first, 2)
    ratings = read_reference_set(first)
    assert ratings.scores[ratings.films == film.pk].tolist() == [10, 8, 6]


def test_a_damaged_set_is_mended_after_a_merge_too(load):
    load()
    merge_solaris()
    (ReferenceSet.objects.get().folder / "scores.npy").write_bytes(b"")
    load()
    assert len(read_reference_set(ReferenceSet.objects.get()).films) == 4


def test_a_film_with_no_reference_ratings_gains_the_other_films(load, film):
    load()
    merge_films(film, Film.objects.get(title_en="Solaris"))
    film = Film.objects.get(pk=film.pk)
    assert film.reference_score.count == 2
    assert film.renown.popularity > 0


@pytest.mark.parametrize("seed", range(5))
def test_remapping_agrees_with_a_plain_loop(db, seed):
    rng = np.random.default_rng(seed)
    staying = [Film.objects.create(pk=pk, title_en="A") for pk in (1, 2, 3, 20)]
    heirs = {gone: staying[rng.integers(4)].pk for gone in (4, 5, 7, 9, 99)}
    MergedFilm.objects.bulk_create(MergedFilm(id=gone, film_id=kept) for gone, kept in heirs.items())
    rows, films = np.nonzero(rng.random((30, 11)) < 0.25)
    ratings = Marks.from_columns(
        rows, films, rng.integers(1, 11, len(rows)), rng.integers(3, size=len(rows)), row_count=31
    )

    def by_pair(marks, heirs):
        columns = zip(marks.rows, marks.films, marks.scores, strict=True)
        return {(row, heirs.get(film, film)): score for row, film, score in columns}

    merged = after_merges(ratings)
    assert by_pair(merged, {}) == by_pair(ratings, heirs)
    assert (len(merged), len(merged.films)) == (31, len(by_pair(merged, {})))


def test_suggestions_go_on_after_a_merge_and_the_model_is_trained_again(club, run, monkeypatch):
    monkeypatch.setattr(schedule, "REST_PER_SECOND_OF_TRAINING", 0)
    monkeypatch.setattr(schedule, "CHANGED_SHARE", 1)
    assert not schedule.is_precompute_due()

    merge_films(*club.crime[:2])

    assert schedule.is_precompute_due()
    titles = {row["title"] for row in run("recommend", "--all", "--format", "csv").rows}
    assert titles
    assert club.crime[1].title not in titles
    assert "of 39 films" in run("precompute_recommendations", "--workers", 1).err
    assert not schedule.is_precompute_due()
