"""An operator's table neither changes a private mark nor gives a sign of one."""

import pytest

from moviesite.accounts.models import Member
from moviesite.ratings.bulk import read_marks
from moviesite.ratings.models import Mark
from moviesite.ratings.services import rate_film
from tests.imports.marks import add_mark


@pytest.fixture
def load(run, tmp_path, film, omar):
    rate_film(omar, film, score=5)

    def load_table(name):
        path = tmp_path / "club.csv"
        path.write_text(f"member,title,year,rating (/10),date,review\n{name},{film.title},2000,9,2020-01-01,Fine\n")
        return run("import_data", path).err

    return load_table


@pytest.mark.parametrize("score", [2, 9])
@pytest.mark.parametrize("private_by_default", [False, True])
def test_the_report_is_the_same_with_a_private_mark_and_without(load, mei, film, score, private_by_default):
    Member.objects.create_user("ana", password="long enough")
    Member.objects.update(private_by_default=private_by_default)
    add_mark(mei, film, score=score, private=True)
    before = list(read_marks(mei.marks.all()))

    reports = [load(name) for name in ("mei", "ana", "mei", "ana")]

    assert len(set(reports)) == 1
    assert "who can sign in: 1." in reports[0]
    assert list(read_marks(mei.marks.all())) == before
    ana = Mark.objects.filter(member__username="ana")
    assert ana.values_list("score", "private", "reviews__private").get() == (9, private_by_default, private_by_default)


def test_members_who_are_only_names_in_a_table_are_counted_in_full(load):
    assert "1 added, 0 updated, 0 unchanged" in load("newcomer")
    assert "0 added, 0 updated, 1 unchanged" in load("newcomer")
