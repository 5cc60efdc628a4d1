"""Each sample goes into an empty site by `import_data`, and comes out by `export_data`."""

import json

import pytest
from django.core.management import CommandError

from moviesite.catalog.models import Film
from moviesite.ratings.models import Mark
from tests.imports.histories.samples import READ, REFUSED, SAMPLES, comparable, expected, expected_in_site


def exported(run):
    marks = json.loads(run("export_data", "--member", "mei", "--format", "json").out)["marks"]
    return comparable(mark for mark in marks if mark["kind"] == "film")


@pytest.mark.parametrize("name", READ)
def test_a_sample_gives_its_marks_and_a_second_import_changes_nothing(run, mei, name):
    marks, (titles, skipped, failed) = expected(name)[0], expected_in_site(name)
    for added in (titles, 0):
        report = run("import_data", SAMPLES / name, "--member", "mei").err

        assert exported(run) == marks
        assert f" {added} added, " in report
        assert f" {skipped} skipped, 0 ambiguous, {failed} failed." in report
    assert " 0 updated, " in report


@pytest.mark.parametrize(("name", "cause"), REFUSED.items())
def test_a_refused_sample_adds_nothing(run, mei, name, cause):
    with pytest.raises(CommandError, match=cause):
        run("import_data", str(SAMPLES / name), "--member", "mei")

    assert not Film.objects.exists()


def test_a_member_column_never_writes_to_another_account(run, mei, omar, tmp_path):
    (tmp_path / "club.csv").write_text("member,title,rating (out of 5)\nomar,Heat,4\n")

    run("import_data", str(tmp_path / "club.csv"), "--member", "mei")

    assert [mark.member for mark in Mark.objects.all()] == [mei]
