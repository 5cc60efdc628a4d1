import errno
import os
import shutil
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from pytest_django.asserts import assertContains

from moviesite.accounts.models import Member
from moviesite.operations.backup import archive, nightly
from moviesite.ratings.services import rate_film
from tests.conftest import signed_in

NOON = datetime(2020, 3, 1, 12, tzinfo=UTC)


@pytest.fixture
def check_after(monkeypatch):
    """Sets the clock to so long after `NOON`, runs the check, and gives the times of the backups as day and hour."""

    def check(**time):
        monkeypatch.setattr("django.utils.timezone.now", lambda: NOON + timedelta(**time))
        nightly.back_up_if_due()
        return [(backup.made.day, backup.made.hour) for backup in nightly.stored()]

    return check


@pytest.fixture
def setup_page():
    client = signed_in(Member.objects.create_superuser("root"))
    return lambda: client.get("/admin/setup/")


def leave_free(monkeypatch, size):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=nightly.SPARE_BYTES + size))


def test_one_is_made_at_once_then_each_night_in_the_sites_zone_and_after_downtime(check_after, settings):
    settings.TIME_ZONE = "Asia/Shanghai"  # where 04:30 is 20:30 UTC

    assert check_after() == check_after(hours=8, minutes=29) == [(1, 12)]
    assert check_after(hours=8, minutes=30) == check_after(hours=30) == [(1, 12), (1, 20)]
    assert check_after(days=9) == check_after(days=9, hours=1) == [(1, 12), (1, 20), (10, 12)]


def test_a_nightly_backup_restores(check_after, run, mei, film):
    rate_film(mei, film, score=9)
    check_after()
    rate_film(mei, film, score=2)

    run("restore", "--force", nightly.latest().path)

    assert mei.marks.get().score == 9


def test_only_this_sites_own_nightly_backups_are_rotated(check_after, settings, tmp_path):
    settings.BACKUPS_KEPT, settings.BACKUP_DIR = 2, tmp_path
    check_after()
    own = nightly.latest().path.name
    others = [f"{own}.bak", own.replace(".zip", "-keep.zip"), "nightly-20200101-043000-0123456789ab.zip", "site.zip"]
    for name in others:
        (tmp_path / name).touch()

    assert [check_after(days=day) for day in (1, 2)][-1] == [(2, 12), (3, 12)]
    assert {path.name for path in tmp_path.iterdir()} == {*others, *(one.path.name for one in nightly.stored())}


def test_a_backup_dated_by_a_wrong_clock_does_not_stop_or_push_out_the_next(check_after, settings):
    settings.BACKUPS_KEPT = 1
    check_after(days=900)

    assert check_after(days=1) == [(2, 12)]


def test_they_can_be_turned_off(check_after, settings, setup_page):
    settings.BACKUPS_KEPT = 0

    assert check_after() == []
    assertContains(setup_page(), "turned off")


def test_a_nearly_full_disk_gives_up_the_oldest_but_never_the_newest(check_after, monkeypatch):
    for day in range(3):
        check_after(days=day)
    size = nightly.latest().path.stat().st_size

    leave_free(monkeypatch, -size)
    assert check_after(days=3) == [(1, 12), (2, 12), (3, 12)]
    assert "too full" in nightly.last_failure()

    os.utime(nightly.failure_file(), (0, 0))
    leave_free(monkeypatch, size)
    assert check_after(days=3) == [(2, 12), (3, 12), (4, 12)]


def test_a_failure_spoils_nothing_is_shown_and_is_tried_again_in_an_hour(check_after, monkeypatch, setup_page):
    def fill_the_disk(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    check_after()
    with monkeypatch.context() as full:
        full.setattr(archive.Writer, "finish", fill_the_disk)
        assert check_after(days=1) == [(1, 12)]
    os.utime(nightly.failure_file(), (0, (NOON + timedelta(days=1)).timestamp()))

    assert len(list(nightly.folder().iterdir())) == 1
    assertContains(setup_page(), "No space left on device")
    assert check_after(days=1, minutes=59) == [(1, 12)]
    assert (check_after(days=1, hours=1), nightly.last_failure()) == ([(1, 12), (2, 13)], None)


def test_a_folder_that_cannot_be_made_is_named(check_after, settings, tmp_path):
    settings.BACKUP_DIR = tmp_path / "unmounted" / "backups"

    assert check_after() == []
    assert "unmounted" in nightly.last_failure()


def test_the_set_up_page_and_the_health_check_give_its_age(check_after, client, setup_page):
    assertContains(setup_page(), "no backup yet")
    check_after()
    check_after(hours=3)

    assert client.get("/health").json()["backup_age_seconds"] == 3 * 3600
    assertContains(setup_page(), "The last backup was made")
