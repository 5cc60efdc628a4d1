import datetime

from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.prepared import Prepared
from moviesite.ratings import records
from moviesite.ratings.models import Mark
from moviesite.ratings.records import public_tags, tags_of, viewings_of
from moviesite.ratings.services import mark_film, rate_film, remove_mark, restore_mark, state_of, write_record

DATES = [datetime.date(2001, 3, 4), datetime.date(2019, 12, 31)]
RECORD = {"viewings": DATES[::-1], "review": "Rain and noodles", "spoiler": True, "tags": ["Neon", "neon", "旗袍"]}


def whole(mark):
    return viewings_of(mark), mark.date, mark.review, mark.spoiler, tags_of(mark), mark.private


def test_changing_a_score_keeps_the_review_tags_dates_and_privacy(mei, film):
    write_record(mei, film, **RECORD, private=True)
    assert whole(rate_film(mei, film, score=3)) == (DATES, DATES[1], "Rain and noodles", True, ["Neon", "旗袍"], True)


def test_undoing_a_removal_brings_the_whole_record_back(mei, film):
    mark = write_record(mei, film, **RECORD)
    before, state = whole(mark), state_of(mark)
    remove_mark(mei, film)
    assert whole(restore_mark(mei, film, state)) == before


def test_wishing_to_see_a_film_again_keeps_its_viewings(mei, film):
    write_record(mei, film, **RECORD)
    assert viewings_of(mark_film(mei, film, Mark.Status.WISH)) == DATES
    assert viewings_of(rate_film(mei, film, score=9)) == [*DATES, timezone.localdate()]


def test_a_slip_from_watched_to_wish_leaves_no_viewing(mei, film):
    mark_film(mei, film, Mark.Status.WATCHED)
    assert viewings_of(mark_film(mei, film, Mark.Status.WISH)) == []


def test_a_rewatch_makes_an_old_mark_recent(mei, film):
    mei.marks.create(film=film, date=DATES[0], moment=983_664_000)
    assert write_record(mei, film, **RECORD).moment == 1_577_750_400


def test_a_films_tags_are_the_public_ones(mei, omar, film):
    write_record(mei, film, **RECORD)
    write_record(omar, film, **RECORD | {"tags": ["旗袍", "my secret"]}, private=True)
    assert public_tags(film, limit=5) == ["Neon", "旗袍"]


def test_a_films_tags_come_from_its_latest_public_marks_by_active_members(film, monkeypatch):
    monkeypatch.setattr(records, "MARKS_READ_FOR_TAGS", 3)
    monkeypatch.setattr(records, "tags_on_latest_marks", Prepared(records.tags_on_latest_marks.build))
    moments = {"undated": None, "old": 1, "new": 2, "newer": 3, "banned": 4, "secret": 5}
    for name, moment in moments.items():
        member = Member.objects.create_user(name, is_active=name != "banned")
        records.set_tags(member.marks.create(film=film, moment=moment, private=name == "secret"), [name])
    assert records.public_tags(film, limit=9) == ["new", "newer"]
