import pytest
from django.core.management import CommandError

from tests.imports.files import whole_database
from tests.imports.histories.samples import READ, REFUSED, SAMPLES, expected, expected_in_site
from tests.imports.members.results import counts, marks_as_in_samples, tables, two_emmas


@pytest.mark.parametrize("name", READ)
def test_a_sample_gives_its_expected_marks_and_nothing_the_second_time(run, mei, name):
    marks, (titles, skipped, failed) = expected(name)[0], expected_in_site(name)

    report = run("import_data", SAMPLES / name, "--member", "Mei").err
    assert marks_as_in_samples(mei) == marks
    assert f" {titles} added, 0 updated, " in report
    assert f" {skipped} skipped, 0 ambiguous, {failed} failed." in report

    before = tables("catalog", "ratings")
    assert " 0 added, 0 updated, " in run("import_data", SAMPLES / name, "--member", "mei").err
    assert tables("catalog", "ratings") == before


@pytest.mark.parametrize(("name", "cause"), REFUSED.items())
def test_a_refused_sample_leaves_no_trace(run, mei, name, cause):
    before = whole_database()

    with pytest.raises(CommandError, match=cause):
        run("import_data", SAMPLES / name, "--member", "mei")

    assert whole_database() == before


def test_the_rows_add_up_and_each_one_left_out_is_listed_with_its_reason(run, mei, bring, tmp_path):
    two_emmas()
    bring("Heat,1995,6", "Up,2009,8")
    path = tmp_path / "more.csv"
    path.write_text("Title,Year,Rating,IMDb\nHeat,1995,7\nUp,2009,8\nJaws,,9\nEmma,1996,5\nBad,,11\n,,4,tt0000404\n")

    report = run("import_data", path, "--member", "mei", "--scale", "10").err

    assert "6 rows: 1 added, 1 updated, 1 unchanged, 0 skipped, 1 ambiguous, 2 failed." in report
    assert "Ambiguous, line 5: Emma (1996) — It could be Emma (1996); Emma (1996), or another film." in report
    assert "Failed, line 6: Bad — The rating “11” is off the scale of 10." in report
    assert "Failed, line 7: tt0000404 — It has no title, and its id is not in the catalogue." in report


def test_everything_can_be_private(run, mei):
    run("import_data", SAMPLES / "letterboxd-export.zip", "--member", "mei", "--private")

    assert mei.marks.filter(private=True).count() == counts(mei.imports.get())["added"] > 0
    assert not mei.marks.public().exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--member", "nobody"], "no member called"), (["--member", ""], "no member"), (["--private"], "--member")],
)
def test_a_history_needs_an_existing_member(run, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        run("import_data", SAMPLES / "letterboxd-ratings.csv", *arguments)
