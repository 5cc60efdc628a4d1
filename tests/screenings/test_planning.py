import datetime
import json

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from moviesite.accounts.deletion import delete_own_account
from moviesite.accounts.models import Member
from moviesite.accounts.services import block
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.exports.files import as_json
from moviesite.merging.films import merge_films
from moviesite.screenings import planning, voting
from moviesite.screenings.attending import answer, coming_ids, log_viewing
from moviesite.screenings.clock import due_ids, run_clock
from moviesite.screenings.models import Screening
from moviesite.screenings.times import from_wall_clock, next_week, on_wall_clock
from tests.screenings.conftest import DAY, propose


def test_a_proposal_sent_twice_is_one_and_tells_all_who_may_see_it(mei, omar, ana, bo, told):
    block(ana, mei)
    Member.objects.filter(pk=bo.pk).update(is_active=False)
    first = propose(mei)

    assert propose(mei, starts=first.starts) == first
    assert told == [("proposed", ["omar"])]
    assert coming_ids(first) == [mei.pk]
    assert first.vote_closes == first.starts - DAY


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("starts", datetime.datetime(2001, 1, 1, tzinfo=datetime.UTC)),
        ("starts", datetime.datetime.max.replace(tzinfo=datetime.UTC)),
        ("vote_closes", datetime.datetime(2100, 1, 1, tzinfo=datetime.UTC)),
        ("zone", "Mars/Olympus"),
        ("place", ""),
        ("link", "javascript:alert(1)"),
        ("name", "two\nlines"),
        ("limit", 0),
    ],
)
def test_a_bad_value_is_refused_by_its_name(mei, field, value):
    with pytest.raises(ValidationError) as refusal:
        propose(mei, **{field: value})
    assert list(refusal.value.message_dict) == [field]


def test_the_waiting_list_moves_up_in_order(mei, omar, ana, bo, film, told):
    screening = propose(mei, film=film, limit=2)
    answers = [answer(member, screening, coming=True) for member in (omar, ana, bo, ana, omar)]
    assert answers == ["coming", "waiting", "waiting", "waiting", "coming"]

    answer(omar, screening, coming=False)
    assert answer(omar, screening, coming=True) == "waiting"
    with pytest.raises(ValidationError, match="2 people are coming"):
        planning.change(mei, screening, limit=1)
    planning.change(mei, screening, limit=3)
    planning.change(mei, screening, limit=None)

    assert told[1:] == [("promoted", ["ana"]), ("promoted", ["bo"]), ("promoted", ["omar"])]


@pytest.mark.parametrize("how", ["deleted", "deactivated", "blocked"])
def test_a_place_is_freed_when_its_holder_is_gone(mei, omar, ana, film, how):
    screening = propose(mei, film=film, limit=2)
    answer(omar, screening, coming=True)
    answer(ana, screening, coming=True)
    assert not due_ids()

    if how == "deleted":
        delete_own_account(omar)
    elif how == "blocked":
        block(mei, omar)
    else:
        Member.objects.filter(pk=omar.pk).update(is_active=False)
    run_clock()

    assert coming_ids(screening) == [mei.pk, ana.pk]


def test_only_what_matters_is_news_and_only_the_host_makes_it(mei, omar, ana, film, told):
    screening = propose(mei, film=film)
    answer(omar, screening, coming=True)
    answer(ana, screening, coming=False)
    for act in (planning.change, planning.cancel, voting.close_vote):
        with pytest.raises(InputError, match="Only the host"):
            act(omar, screening)

    planning.change(mei, screening, description="Bring tea")
    planning.change(mei, screening, place="Room 2")
    planning.change(mei, screening, place="Room 2")
    planning.cancel(mei, screening)
    planning.cancel(mei, screening)

    assert told[1:] == [("changed", ["omar"]), ("cancelled", ["omar"])]
    with pytest.raises(InputError, match="cancelled"):
        answer(ana, screening, coming=True)


def test_the_clock_decides_reminds_and_asks_once_each(mei, omar, film, told, move_clock_to):
    screening = propose(mei)
    answer(omar, screening, coming=True)
    voting.approve(omar, screening, film)
    for moment in (screening.starts - 2 * DAY, screening.starts - DAY, screening.starts):
        move_clock_to(moment)
        run_clock()
        run_clock()
    log_viewing(mei, screening)
    move_clock_to(screening.starts + DAY)
    run_clock()

    assert told[1:] == [("decided", ["mei", "omar"]), ("reminder", ["mei", "omar"]), ("how_was_it", ["omar"])]
    assert not due_ids()


def test_a_postponed_screening_takes_its_vote_along_and_reminds_again(mei, told, move_clock_to):
    screening = propose(mei, vote_closes=timezone.now() + 6.5 * DAY)
    move_clock_to(screening.starts - DAY)
    run_clock()
    later = planning.change(mei, screening, starts=screening.starts + 7 * DAY)
    move_clock_to(later.starts - DAY)
    run_clock()

    assert later.vote_closes == screening.vote_closes + 7 * DAY
    assert [kind for kind, _ in told] == ["proposed", "reminder", "changed", "reminder"]


def test_the_most_approved_film_wins_without_the_votes_of_those_who_stay_away(mei, omar, ana, bo, film):
    screening, other = propose(mei), Film.objects.create(title_en="Other")
    for member, choice in ((ana, other), (bo, other), (mei, other), (mei, film), (omar, film), (omar, film)):
        voting.approve(member, screening, choice)
    answer(ana, screening, coming=False)
    answer(bo, screening, coming=False)

    closed = voting.close_vote(mei, screening)
    answer(omar, screening, coming=False)

    assert closed.film == film
    assert [votes for _, votes in voting.standings(closed)] == [2, 1]
    with pytest.raises(InputError, match="closed"):
        voting.approve(mei, screening, other)
    assert planning.change(mei, screening, film=None).is_vote_open


def test_a_nomination_is_limited_shared_and_withdrawn_only_while_alone(mei, omar):
    screening, films = propose(mei), [Film.objects.create(title_en=str(number)) for number in range(6)]
    for film in films[:5]:
        voting.approve(mei, screening, film)
    with pytest.raises(InputError, match="up to 5"):
        voting.approve(mei, screening, films[5])
    with pytest.raises(ValidationError, match="Only you"):
        voting.approve(omar, screening, Film.objects.create(title_en="Unlisted", listed=False, added_by=omar))

    voting.approve(omar, screening, films[0])
    for film in films:
        voting.withdraw_approval(mei, screening, film)

    assert [(one.film, votes) for one, votes in voting.standings(screening)] == [(films[0], 1)]


def test_a_viewing_is_dated_by_the_screenings_zone_and_keeps_the_default_privacy(mei, omar, film, move_clock_to):
    day = timezone.now().date() + 3 * DAY
    starts = from_wall_clock(datetime.datetime.combine(day, datetime.time(20)), "America/Los_Angeles")
    screening = propose(mei, film=film, starts=starts, zone="America/Los_Angeles", limit=1)
    Member.objects.filter(pk=omar.pk).update(private_by_default=True)
    with pytest.raises(InputError, match="not started"):
        log_viewing(omar, screening)

    move_clock_to(starts + DAY)
    log_viewing(omar, screening)
    mark = log_viewing(omar, screening)

    assert ([viewing.date for viewing in mark.viewings.all()], mark.private) == ([day], True)
    assert omar.pk in coming_ids(screening)


def test_next_week_keeps_the_hour_when_the_clocks_change(move_clock_to):
    starts = from_wall_clock(datetime.datetime.fromisoformat("2027-03-26T19:30"), "Europe/London")
    move_clock_to(starts + DAY)
    assert next_week(starts, "Europe/London") - starts == 7 * DAY - datetime.timedelta(hours=1)

    move_clock_to(starts + 15 * DAY)
    assert on_wall_clock(next_week(starts, "Europe/London"), "Europe/London").isoformat() == "2027-04-16T19:30:00"


def test_the_archive_outlives_its_host_and_its_film(mei, omar, film, told, move_clock_to):
    past, coming = propose(mei, film=film), propose(mei, starts=timezone.now() + 30 * DAY)
    answer(omar, coming, coming=True)
    move_clock_to(past.starts + DAY)

    delete_own_account(mei)
    Film.objects.all().delete()
    run_clock()

    [kept] = Screening.objects.visible_to(omar).going_ahead()
    assert (kept, str(kept), kept.host, kept.place) == (past, "In the Mood for Love (2000)", None, "")
    assert told[-1] == ("cancelled", ["omar"])


def test_a_merge_keeps_screenings_and_counts_each_voter_once(mei, omar, film):
    twin = Film.objects.create(title_en="Twin")
    fixed, vote = propose(mei, film=twin), propose(mei)
    for member, choice in ((mei, film), (mei, twin), (omar, twin)):
        voting.approve(member, vote, choice)

    merge_films(film, twin)

    assert list(film.screenings.all()) == [fixed]
    assert [(one.film, votes) for one, votes in voting.standings(vote)] == [(film, 2)]


def test_a_film_from_a_members_import_becomes_the_sites_once_it_is_screened(mei):
    film = Film.objects.create(title_en="New", origin=Film.Origin.IMPORT, added_by=mei)
    propose(mei, film=film)
    assert Film.objects.get().origin == Film.Origin.SITE


def test_the_export_has_a_members_own_part(mei, omar, film):
    screening = propose(mei)
    voting.approve(omar, screening, film)

    [hosts], [guests] = (json.loads(as_json(member))["screenings"] for member in (mei, omar))

    assert (hosts["place"], hosts["answer"], hosts["approved"]) == ("12 Elm Street", "coming", [])
    assert guests["nominated"] == guests["approved"] == [str(film)]
    assert "place" not in guests
