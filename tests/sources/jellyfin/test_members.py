import datetime
import json
import logging
from zoneinfo import ZoneInfo

import pytest
from django.core import serializers
from django.utils import timezone

from moviesite.accounts.deletion import delete_own_account
from moviesite.accounts.models import Member
from moviesite.exports.files import as_json
from moviesite.ratings.models import Viewing
from moviesite.ratings.services import log_viewings, rate_film, remove_mark
from moviesite.sources.jellyfin import control, tasks
from moviesite.sources.jellyfin.models import Link, LinkRequest, Play, Problem
from tests.sources.jellyfin.service import KEY, user_id

SETTINGS, HALFWAY = "/settings/jellyfin/", 36_000_000_000


def days_ago(days):
    return timezone.now() - datetime.timedelta(days)


def viewings(member):
    tasks.check_plays()
    return list(Viewing.objects.filter(mark__member=member).order_by("date").values_list("date", flat=True))


@pytest.fixture
def copy(jellyfin, sync, film):
    key = jellyfin.add(film.title_en, film.year, Imdb="tt0118694")
    sync()
    return key


@pytest.fixture
def linked(copy, link, mei):
    link(mei, "May")
    Link.objects.update(created=days_ago(20))


def test_a_member_links_by_a_code_and_no_credential_is_kept(jellyfin, copy, mei, mei_client, omar_client, caplog):
    caplog.set_level(logging.INFO)
    jellyfin.server.requests.clear()
    for _click in range(2):
        mei_client.post(SETTINGS, {"action": "link"})
    assert not jellyfin.server.requests
    tasks.resume_jellyfin_work()
    tasks.resume_jellyfin_work()
    [(secret, started)] = jellyfin.codes.items()
    assert started["Code"] in mei_client.get(SETTINGS).text
    assert started["Code"] not in omar_client.get(SETTINGS).text
    assert not Link.objects.exists()

    jellyfin.enter_code("May", started["Code"])
    tasks.resume_jellyfin_work()

    assert Link.objects.values_list("member", "user_id").get() == (mei.pk, user_id("May"))
    assert not jellyfin.sessions
    assert not LinkRequest.objects.exists()
    assert secret not in caplog.text + serializers.serialize("json", Link.objects.all())
    assert all(KEY not in one.headers["Authorization"] for one in jellyfin.server.requests if "Quick" in one.path)


def test_a_member_is_told_why_linking_failed(jellyfin, linked, link, omar, omar_client):
    link(omar, "May")
    assert str(Problem.TAKEN.label) in omar_client.get(SETTINGS).text
    control.request_link(omar, wants_history=False)
    tasks.resume_jellyfin_work()
    LinkRequest.objects.update(created=days_ago(1))
    tasks.resume_jellyfin_work()
    assert LinkRequest.objects.values_list("problem", "secret").get() == (Problem.EXPIRED, "")
    jellyfin.has_quick_connect = False
    control.request_link(omar, wants_history=False)
    tasks.resume_jellyfin_work()
    assert "Quick Connect is switched off" in omar_client.get(SETTINGS).text


@pytest.mark.parametrize("private", [False, True])
def test_a_finished_film_is_logged_on_the_members_day_at_their_privacy(
    jellyfin, copy, linked, link, mei, omar, private
):
    link(omar, "Omar")
    Member.objects.update(time_zone="Asia/Shanghai", private_by_default=private)
    when = days_ago(3).replace(hour=20)
    jellyfin.play("May", copy, when, position=HALFWAY)
    assert viewings(mei) == []
    jellyfin.play("May", copy, when)
    assert viewings(mei) == [when.astimezone(ZoneInfo("Asia/Shanghai")).date()] != [when.date()]
    assert mei.marks.get().private == private
    assert viewings(omar) == []


def test_a_deleted_viewing_does_not_come_back(jellyfin, copy, linked, link, sync, mei, film):
    jellyfin.play("May", copy, days_ago(3))
    assert len(viewings(mei)) == 1
    remove_mark(mei, film)
    assert viewings(mei) == []

    moved = jellyfin.add(film.title_en, film.year, Imdb="tt0118694")
    del jellyfin.items[copy]
    jellyfin.user("May")[moved] = jellyfin.user("May")[copy]
    sync()
    assert viewings(mei) == []

    control.unlink(mei)
    link(mei, "May")
    assert not mei.marks.exists()


def test_a_rewatch_is_logged_and_a_glance_is_not(jellyfin, copy, linked, mei):
    for days, position, count in [(9, 0, 1), (6, 0, 1), (3, HALFWAY, 1), (3, 0, 2)]:
        jellyfin.play("May", copy, days_ago(days), position=position)
        assert len(viewings(mei)) == count


def test_a_film_logged_by_hand_after_midnight_is_not_logged_again(jellyfin, copy, linked, mei, film):
    jellyfin.play("May", copy, days_ago(3))
    log_viewings(mei, film, [timezone.localdate(days_ago(2))])
    assert len(viewings(mei)) == 1


def test_a_film_finished_before_the_library_was_read_is_logged_afterwards(jellyfin, linked, sync, mei):
    jellyfin.play("May", jellyfin.add("Anora", 2024, Tmdb="1064213"), days_ago(1))
    assert viewings(mei) == []
    sync()
    assert len(viewings(mei)) == 1


@pytest.mark.parametrize("wants_history", [False, True])
def test_earlier_films_are_marked_only_on_request_and_once(jellyfin, copy, link, mei, film, wants_history):
    Member.objects.update(private_by_default=True)
    jellyfin.play("May", copy, days_ago(400))
    link(mei, "May", wants_history=wants_history)
    assert viewings(mei) == []
    assert list(mei.marks.values_list("status", "private")) == [("watched", True)] * wants_history
    remove_mark(mei, film)
    tasks.check_plays()
    assert not mei.marks.exists()


def test_home_asks_for_stars_until_given_or_declined(jellyfin, copy, linked, mei, mei_client, omar_client, film):
    jellyfin.play("May", copy, days_ago(1))
    tasks.check_plays()
    assert "How were they?" in mei_client.get("/").text
    assert "How were they?" not in omar_client.get("/").text
    rate_film(mei, film, score=8)
    assert control.films_to_rate(mei, 5) == []
    mei.marks.update_unrecorded(score=None)
    mei_client.post(SETTINGS, {"action": "skip", "film": film.pk})
    assert "How were they?" not in mei_client.get("/").text


def test_nothing_is_read_for_a_deactivated_member_or_from_another_server(jellyfin, copy, linked, sync, mei):
    jellyfin.play("May", copy, days_ago(1))
    Member.objects.update(is_active=False)
    assert viewings(mei) == []
    Member.objects.update(is_active=True)
    jellyfin.id = "77" * 16
    sync()
    assert viewings(mei) == []


def test_one_lost_account_holds_up_nobody_else(jellyfin, copy, linked, link, omar):
    link(omar, "Omar")
    del jellyfin.users[user_id("May")]
    jellyfin.play("Omar", copy, timezone.now())
    assert len(viewings(omar)) == 1
    assert Link.objects.get(name="May").problem == Problem.NO_ACCOUNT


def test_the_link_is_exported_and_goes_with_the_account(jellyfin, copy, linked, mei):
    jellyfin.play("May", copy, days_ago(1))
    tasks.check_plays()
    record = json.loads(as_json(Member.objects.get()))["jellyfin"]
    assert (record["name"], [play["item_id"] for play in record["plays"]]) == ("May", [copy])
    delete_own_account(mei)
    assert not any(model.objects.exists() for model in (Link, Play))
