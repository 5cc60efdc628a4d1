"""A site, its backup and its exports, as commit d1fd807 stored them. Never make them again: add others."""

import datetime
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.core.management import call_command

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film, MergedFilm
from moviesite.imports.members import settling
from moviesite.imports.members.importing import import_now
from moviesite.imports.members.undoing import undo
from moviesite.imports.models import ImportedRow
from moviesite.operations.backup import schema
from moviesite.ratings import writing
from moviesite.ratings.models import Mark, Report, Review
from moviesite.ratings.records import tags_of, viewings_of
from recommender.models import ReferenceSet
from recommender.services.reference import read_reference_set
from tests.imports.marks import texts_of
from tests.imports.members.results import counts
from tests.operations.backup.sites import on_sqlite, restore_without_migrating

HERE = Path(__file__).parent
MOOD = "In the Mood for Love"
MEIS_MARKS = {
    MOOD: ("watched", False, 9, False, [2001, 2023], ["楼梯，雨。"], ["重看", "rain"]),
    "Heat": ("watched", False, 4, True, [2020], ["Secret"], []),
    "Ran": ("watched", True, None, False, [2010, 2015], ["Red"], []),
    "Up": ("wish", True, None, False, [], [], []),
}


def marks_of(name):
    return {
        mark.film.title_en: (
            *(mark.status, mark.is_wished, mark.score, mark.private),
            *([day.year for day in viewings_of(mark)], texts_of(mark), tags_of(mark)),
        )
        for mark in Mark.objects.filter(member__username=name)
    }


def check_meis_record():
    assert marks_of("mei") == MEIS_MARKS
    assert set(Review.objects.filter(member__username="mei").values_list("spoiler", "private", "viewing")) == {
        (True, False, datetime.date(2023, 3, 14)),
        (False, True, datetime.date(2020, 5, 6)),
        (False, False, None),
    }
    assert Mark.objects.get(member__username="mei", film__title_en="Ran").date == datetime.date(2015, 1, 2)


def check_site():
    check_meis_record()
    stairs = Review.objects.get(spoiler=True)
    assert {vote.member.username for vote in stairs.votes.all()} == {"omar", "lena"}
    assert list(Report.objects.order_by("pk").values_list("subject", "review__text", "text", "state")) == [
        ("review", stairs.text, stairs.text, "open"),
        ("review", "Secret", "", "open"),
        ("list", None, "For wet days", "open"),
        ("member", None, "", "deactivated"),
    ]
    assert [entry.note for entry in stairs.member.lists.get().entries.all()] == ["Stairs", ""]
    assert Member.objects.get(is_active=False).reviews.get().text == "Buy watches"
    assert Film.objects.create(title_en="Next").pk > MergedFilm.objects.get(film=stairs.film).pk
    assert writing.add_review(stairs.mark, "Again").pk > stairs.pk
    check_imports(Member.objects.get(username="omar"))


def check_imports(omar):
    first, second, imdb, doubtful = omar.imports.order_by("pk")
    for job in (first, second, imdb):
        again = import_now(omar, HERE / job.name)
        assert counts(again).keys() == {"unchanged"}
        undo(again)

    emma = Film.objects.filter(title_en="Emma").first()
    settling.choose_film(doubtful, ImportedRow.objects.get(outcome="ambiguous").pk, emma.pk)
    assert marks_of("omar")["Emma"] == ("watched", False, 8, False, [2020], ["Witty"], ["austen"])
    again = import_now(omar, HERE / doubtful.name)
    assert counts(again) == {"unchanged": 1}

    undo(second)
    assert marks_of("omar")["Heat"] == ("watched", False, 6, False, [2019], ["First"], ["crime"])
    assert omar.reviews.get(text="First").votes.count() == 1
    for job in (first, imdb, doubtful, again):
        undo(job)
    assert marks_of("omar") == {MOOD: ("watched", False, 7, False, [2022], ["Slow"], [])}


def test_the_backup_restores_whole(transactional_db, run):
    run("restore", HERE / "backup.zip")

    assert sorted(read_reference_set(ReferenceSet.objects.get()).scores) == [6, 8, 9]
    check_site()


def test_a_database_at_the_released_migrations_migrates_whole(transactional_db):
    restore_without_migrating(HERE / "backup.zip")
    assert ("ratings", "0003_reviews_and_viewings") not in schema.applied_migrations()

    call_command("migrate", verbosity=0)

    check_site()


def test_the_sqlite_file_migrates_whole(transactional_db, run, tmp_path):
    with closing(sqlite3.connect(tmp_path / "site.sqlite3")) as database:
        database.executescript((HERE / "site.sql").read_text(encoding="utf-8"))

    prelude = "from django.core.management import call_command; call_command('migrate')"
    migrated = on_sqlite(tmp_path, "backup", tmp_path / "migrated.zip", prelude=prelude)

    assert migrated.returncode == 0, migrated.stderr
    with closing(sqlite3.connect(tmp_path / "site.sqlite3")) as database:
        last_film = database.execute("SELECT seq FROM sqlite_sequence WHERE name = 'catalog_film'").fetchall()
        assert last_film == database.execute("SELECT id FROM catalog_mergedfilm").fetchall()
    run("restore", tmp_path / "migrated.zip")
    check_site()


@pytest.mark.parametrize("name", ["mei.json", "mei.csv"])
def test_an_export_opens_whole(mei, name):
    assert counts(import_now(mei, HERE / name)) == {"added": 4}

    check_meis_record()


def test_an_exports_fields_keep_their_values(transactional_db, run):
    run("restore", HERE / "backup.zip")

    then, now = json.loads((HERE / "mei.json").read_bytes()), json.loads(run("export_data", "--member", "mei").out)

    changed = {
        (old["title"], key): new[key]
        for old, new in zip(then["marks"], now["marks"], strict=True)
        for key in old
        if old[key] != new[key]
    }
    # A wish for a film that had viewings is now a seen film, wished for again.
    assert changed == {("Ran", "status"): "watched", ("Ran", "date"): "2015-01-02"}
    for film in [*now["votes"], *(film for film_list in now["lists"] for film in film_list["films"])]:
        assert film.pop("kind") == "film"
    assert (then["lists"], then["votes"]) == (now["lists"], now["votes"])
