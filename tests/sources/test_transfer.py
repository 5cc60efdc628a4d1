import json

import pytest
from django.core.management import CommandError

from moviesite.catalog.models import Authority, Film, LoadedRow
from moviesite.catalog.provenance import facts_from, record_edits
from moviesite.imports.films import store_films
from moviesite.imports.rows import FilmRow, Name
from moviesite.sources.loading import load_films
from moviesite.sources.transfer import reading
from tests.sources.test_loading import ROW

IMDB = ("imdb", "tt0118845")
HEADER = {"format": "moviesite-catalogue", "version": 1, "films": 2}
GOOD = {"facts": {"wikidata": {"title_en": "Heat"}}}


@pytest.fixture
def exported(run, tmp_path):
    borrowed = FilmRow(Name("Borrowed", ""), 1997, (IMDB, ("tmdb", "777")), summary=Name("Borrowed plot", ""))
    store_films([borrowed, FilmRow(Name("Borrowed too", ""), 2001)])
    load_films([ROW._replace(ids=(IMDB,), aliases=("一起快乐",))], Authority.BUILT_IN)
    item = FilmRow(ROW.title, 1997, (IMDB, ("wikidata", "Q1")), released="1997-05-30")
    record_edits(load_films([item], Authority.WIKIDATA).ids[item], ["minutes"])
    run("export_catalog", tmp_path / "films.jsonl")
    return tmp_path / "films.jsonl"


def test_nothing_that_only_a_data_set_says_is_exported(exported):
    text = exported.read_text()

    assert "Happy Together" in text
    assert "Borrowed" not in text
    assert "777" not in text


def test_another_site_gets_the_films_with_the_sources_of_their_facts(exported, run, tmp_path):
    Film.objects.all().delete()
    LoadedRow.objects.all().delete()

    run("load_catalog", exported)

    film = Film.objects.get()
    assert (film.series.name_zh, str(film.released), film.aliases.get().name) == ("爱", "1997-05-30", "一起快乐")
    assert facts_from(film.pk, Authority.WIKIDATA) == {"title_zh", "title_en", "year", "released"}
    assert facts_from(film.pk, Authority.ADMIN) == {"minutes"}
    run("export_catalog", tmp_path / "again.jsonl")
    assert (tmp_path / "again.jsonl").read_text() == exported.read_text()


def test_this_sites_admin_stands_above_the_other_sites(exported, run):
    film = Film.objects.get(title_en="Happy Together")
    Film.objects.update(minutes=1)

    run("load_catalog", exported)

    assert Film.objects.get(pk=film.pk).minutes == 1


def test_an_export_replaces_no_file(exported, run):
    with pytest.raises(CommandError, match="File exists"):
        run("export_catalog", exported)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "not written by export_catalog"),
        (["title,year"], "not written by export_catalog"),
        ([HEADER | {"version": 2}], "version 2"),
        ([HEADER | {"films": 10**7}], "up to 500000 films"),
        ([HEADER, GOOD], "should hold 2 films"),
        ([HEADER, GOOD, GOOD, GOOD], "should hold 2 films"),
        ([HEADER, GOOD, {"facts": {}}], "Line 3 .* no title"),
        ([HEADER, GOOD, {"facts": {"admin": {"title_en": "A", "year": 99999}}}], "Line 3 .*year"),
        ([HEADER, GOOD, {"facts": {"admin": {"title_en": "A\0"}}}], "Line 3 .*title_en"),
        ([HEADER, GOOD, GOOD | {"other_names": ["long"] * 20_000}], "Line 3 .* longer than"),
    ],
)
def test_a_bad_file_is_refused_and_changes_nothing(run, tmp_path, lines, message):
    (tmp_path / "bad").write_text("".join(json.dumps(line) + "\n" for line in lines))

    with pytest.raises(CommandError, match=message):
        run("load_catalog", tmp_path / "bad")
    assert not Film.objects.exists()


def test_a_missing_or_oversized_file_is_refused(run, tmp_path):
    with pytest.raises(CommandError, match="No such file"):
        run("load_catalog", tmp_path / "large")
    with (tmp_path / "large").open("wb") as file:
        file.truncate(reading.MOST_MEGABYTES * 10**6 + 1)
    with pytest.raises(CommandError, match="up to 500 MB"):
        run("load_catalog", tmp_path / "large")
