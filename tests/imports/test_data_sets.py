import datetime
import fcntl
import json

import numpy as np
import pytest
from django.core.management import CommandError
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.core import locks
from moviesite.imports import data_sets, raters
from moviesite.imports.readers import bundle, ratings
from moviesite.imports.rows import DataSet
from moviesite.ratings import bulk
from moviesite.ratings.models import ChangeCounter, FilmScore, Mark
from recommender.engine.data import Marks
from recommender.models import ReferenceSet
from recommender.services.reference import read_reference_set
from tests.imports.files import DATA_SETS, files_of, whole_database, zipped

EXPECTED = json.loads((DATA_SETS / "expected.json").read_text(encoding="utf-8"))
HEADER = "userId,movieId,rating,timestamp\n"


@pytest.fixture
def import_zip(run, tmp_path):
    def import_files(files, *options):
        (tmp_path / "set.zip").write_bytes(files if isinstance(files, bytes) else zipped(files))
        return run("import_data", tmp_path / "set.zip", *options)

    return import_files


def scores_of(name):
    return {mark.film.title: mark.score for mark in Mark.objects.filter(member__username=name)}


@pytest.mark.parametrize("name", EXPECTED)
def test_raters_become_members_who_cannot_sign_in(run, name):
    run("import_data", DATA_SETS / name, "--as-members")

    assert sorted(film.title for film in Film.objects.all()) == sorted(EXPECTED[name]["titles"])
    assert (Member.objects.count(), Mark.objects.count()) == (EXPECTED[name]["raters"], EXPECTED[name]["ratings"])
    assert not Member.objects.get(username="ml1").has_usable_password()


@pytest.mark.parametrize("name", EXPECTED)
def test_reference_ratings_make_no_member_and_no_score(run, name):
    run("import_data", DATA_SETS / name)

    stored = read_reference_set(ReferenceSet.objects.get())
    assert (len(stored), len(stored.films)) == (EXPECTED[name]["raters"], EXPECTED[name]["ratings"])
    assert set(stored.films) <= set(Film.objects.values_list("pk", flat=True))
    assert (Member.objects.count(), Mark.objects.count(), FilmScore.objects.count()) == (0, 0, 0)


@pytest.mark.parametrize("options", [[], ["--as-members"]])
@pytest.mark.parametrize("name", EXPECTED)
def test_importing_again_as_a_zip_changes_nothing(run, import_zip, name, options):
    run("import_data", DATA_SETS / name, *options)
    before = whole_database()

    files = {f"download/set/{file}": content for file, content in files_of(name).items()}
    result = import_zip(files | {"__MACOSX/ratings.csv": b"\0"}, *options)

    assert whole_database() == before
    assert "retrain" not in result.err


def test_movielens_gives_ids_names_genres_and_dates(run):
    run("import_data", DATA_SETS / "ml-csv.zip", "--as-members")

    mark = Mark.objects.get(member__username="ml7", film__title_en="Seven")
    assert (mark.score, mark.date, mark.moment) == (1, datetime.date(2018, 3, 2), 1520000000)
    ids = dict(mark.film.outside_ids.values_list("source", "value"))
    assert ids == {"imdb": "tt0114369", "tmdb": "807", "movielens": "47"}
    assert (mark.film.year, mark.film.aliases.get().name) == (1995, "Se7en")
    assert sorted(mark.film.genres.values_list("name_en", flat=True)) == ["Mystery", "Thriller"]


def test_movietweetings_is_out_of_ten_and_its_zero_is_half_a_star(run):
    run("import_data", DATA_SETS / "movietweetings", "--as-members")

    assert scores_of("ml1") == {"The Usual Suspects": 10, "I, Robot": 1}


def test_100k_keeps_the_later_rating_of_a_film_listed_twice(run):
    run("import_data", DATA_SETS / "ml-100k", "--as-members")

    assert scores_of("ml1") == {"The Usual Suspects": 10, "Chasing Amy": 8}
    genres = Film.objects.get(title_en="Chasing Amy").genres.values_list("name_en", flat=True)
    assert sorted(genres) == ["Drama", "Romance"]


def test_every_set_finds_the_film_that_they_share(run):
    for name in EXPECTED:
        run("import_data", DATA_SETS / name)

    assert Film.objects.filter(name_keys__key="theusualsuspects").count() == 1


@pytest.mark.parametrize("many", [1, 10**6], ids=["indexed afterwards", "in batches"])
@pytest.mark.parametrize("seed", range(3))
def test_raters_are_stored_as_any_other_marks_would_be(db, monkeypatch, seed, many):
    monkeypatch.setattr(raters, "MANY_RATINGS", many)
    monkeypatch.setattr(raters, "TIMES_AS_MANY", 0)
    monkeypatch.setattr(bulk, "MARKS_PER_BATCH", 7)
    rng = np.random.default_rng(seed)
    members = [Member.objects.create(username=f"m{n}", private_by_default=n == 1).pk for n in range(5)]
    films = np.array([Film.objects.create(title_en=f"Part {n}").pk for n in range(8)])
    schema = constraints_of_marks()

    def draw():
        rows, columns = np.nonzero(rng.random((5, 8)) < 0.7)
        scores, moments = rng.choice([4, 9], len(rows)), rng.choice([0, 10**9, 10**9 + 10**6], len(rows))
        return Marks.from_columns(rows, films[columns], scores, moments, row_count=5)

    def one_by_one(given):
        for row, film, score, moment in np.array([given.rows, given.films, given.scores, given.moments]).T.tolist():
            date = datetime.date(1970, 1, 1) + datetime.timedelta(seconds=moment) if moment else None
            yield bulk.IncomingMark(members[row], film, bulk.WATCHED, score, date, moment or None)

    def result_of(store):
        with transaction.atomic():
            outcomes = list(map(store, sets))
            change_counters = set(
                ChangeCounter.objects.values_list("member", "changes", "public_changes", "withdrawals")
            )
            found = sorted(bulk.read_marks(Mark.objects.all())), change_counters
            scores = set(FilmScore.objects.values_list("film", "count", "mean"))
            assert constraints_of_marks() == schema
            transaction.set_rollback(True)
        return outcomes, found, scores

    sets = [draw(), draw()]
    expected = result_of(lambda given: bulk.store_marks(one_by_one(given)))

    assert result_of(lambda given: raters.store_ratings(given, np.array(members))) == expected
    assert all(vars(expected[0][1]).values())


def constraints_of_marks():
    with connection.cursor() as cursor:
        return connection.introspection.get_constraints(cursor, Mark._meta.db_table)


@pytest.mark.parametrize("busy", [None, locks.SERVED, locks.BACKUP])
def test_indexes_are_put_off_only_while_nobody_can_be_kept_waiting(run, monkeypatch, busy):
    monkeypatch.setattr(raters, "MANY_RATINGS", 1)
    with locks.lock_file(busy or "other").open("w") as lock, CaptureQueriesContext(connection) as queries:
        fcntl.flock(lock, fcntl.LOCK_SH)
        run("import_data", DATA_SETS / "ml-1m", "--as-members")

    assert any(query["sql"].startswith("DROP INDEX") for query in queries) == (busy is None)
    assert Mark.objects.count() == EXPECTED["ml-1m"]["ratings"]


def test_an_import_that_fails_with_its_indexes_dropped_leaves_them_and_no_marks(transactional_db, run, monkeypatch):
    store_block, schema = raters.store_block, constraints_of_marks()

    def interrupted(*arguments):
        store_block(*arguments)
        assert constraints_of_marks() != schema
        raise KeyboardInterrupt

    monkeypatch.setattr(raters, "MANY_RATINGS", 1)
    monkeypatch.setattr(raters, "store_block", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run("import_data", DATA_SETS / "ml-1m", "--as-members")

    assert (constraints_of_marks(), Mark.objects.count()) == (schema, 0)


@pytest.mark.parametrize("seed", range(5))
def test_ratings_in_any_order_become_rows_in_which_the_latest_of_a_film_stands(monkeypatch, seed):
    monkeypatch.setattr(data_sets, "RATINGS_SORTED_AT_ONCE", 10)
    rng = np.random.default_rng(seed)
    columns = [rng.choice([3, 5, 8, 10**12], 60), *(rng.integers(1, 9, 60) for _ in range(3))]

    stored = data_sets.by_rater(DataSet([], *columns), np.arange(9, dtype=np.int32))

    in_time = sorted(zip(*columns, strict=True), key=lambda rating: (rating[0], rating[3]))
    latest = [one for at, one in enumerate(in_time) if one[:2] not in [later[:2] for later in in_time[at + 1 :]]]
    numbers = np.unique(columns[0])[stored.rows]
    assert list(zip(numbers, stored.films, stored.scores, stored.moments, strict=True)) == latest


def test_a_rater_never_takes_the_account_of_someone_who_signed_up(run):
    Member.objects.create_user("ML7")

    with pytest.raises(CommandError, match="“ml7” is a member who signed up"):
        run("import_data", DATA_SETS / "ml-csv.zip", "--as-members")
    assert not Film.objects.exists()


@pytest.mark.parametrize(
    ("name", "file", "header", "layout"),
    [
        ("ml-csv.zip", "ratings.csv", HEADER, "{0},50,{1},{2}\n"),
        ("ml-csv.zip", "ratings.csv", "Timestamp;Rating;UserId;MovieId\r\n", '{2};{1};"{0}";50\r\n'),
        ("ml-csv.zip", "ratings.csv", "userId;movieId;rating;timestamp;\n", "{0};50;{1},0;{2};\n\n"),
        ("ml-1m", "ratings.dat", "", "{0}::50::{1}::{2}\n"),
        ("ml-100k", "u.data", "", "{0}\t12\t{1}\t{2}\n"),
    ],
)
def test_long_files_are_read_in_blocks_to_the_same_values(import_zip, monkeypatch, name, file, header, layout):
    monkeypatch.setattr(ratings, "LINES_PER_BLOCK", 40)
    rows = [(rater, 1 + rater % 5, 10**9 + rater) for rater in range(150)]

    import_zip(files_of(name) | {file: header + "".join(layout.format(*row) for row in rows)})

    stored = read_reference_set(ReferenceSet.objects.get())
    assert list(zip(stored.rows, stored.scores / 2, stored.moments, strict=True)) == rows


@pytest.mark.parametrize("lines_before", [1, 200])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1,50,8,1500000000\n", "off the scale"),
        ("1,50,nan,1500000000\n", "off the scale"),
        ("1,50,good,1500000000\n", "“good” is not a number"),
        ("1,51,4,1500000000\n", "not in the list of films"),
        ("1.5,50,4,1500000000\n", "no valid number"),
        ("1,50,4,1500000000000\n", "not in Unix seconds"),
        ("1,50,4,5,1500000000\n", "more cells"),
        ("1,50,4.0,150000000", "cut off"),
        ("1,50,4", "cut off"),
    ],
)
def test_a_bad_rating_is_named_by_line_and_nothing_is_stored(import_zip, lines_before, line, cause):
    text = HEADER + "2,29,4.0,1500000000\n" * lines_before + line

    with pytest.raises(CommandError, match=f"ratings.csv, line {lines_before + 2}: .*{cause}"):
        import_zip(files_of("ml-csv.zip") | {"ratings.csv": text})
    assert not Film.objects.exists()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (b"", "is empty"),
        (zipped(files_of("ml-1m"))[:-30], "cut off"),
        ({"holiday.jpg": ""}, "not a MovieLens or MovieTweetings set"),
        ({"ratings.csv": HEADER}, "has no movies.csv"),
        ({"a/ratings.csv": "", "b/u.data": ""}, "several sets"),
        (files_of("ml-csv.zip") | {"ratings.csv": HEADER}, "ratings.csv has no rows"),
        (files_of("ml-csv.zip") | {"movies.csv": "movieId,title\n"}, "movies.csv has no rows"),
        (files_of("ml-csv.zip") | {"links.csv": "movieId,imdbId,tmdbId\n29,0112"}, "line 2: The file is cut off"),
    ],
)
def test_a_zip_that_is_no_whole_set_is_refused_with_its_cause(import_zip, files, cause):
    with pytest.raises(CommandError, match=cause):
        import_zip(files)


def test_a_zip_that_unpacks_too_large_is_refused(import_zip, monkeypatch):
    monkeypatch.setattr(bundle, "MAX_UNPACKED_BYTES", 100)

    with pytest.raises(CommandError, match="unpacks to more than"):
        import_zip(files_of("ml-1m"))
