import logging
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from pytest_django.asserts import assertContains

from moviesite.pages.views import marks
from moviesite.web import limits

FORM = "application/x-www-form-urlencoded"
MEGABYTE = 2**20


def rate(client, film, score, **more):
    body = f"action=rate&score={score}"
    return client.post(f"/films/{film.pk}/mark/", body, FORM, headers={"HX-Request": "true"}, **more)


def test_a_rating_over_the_limit_is_refused_in_words_for_the_widget(settings, mei, mei_client, omar_client, film):
    settings.WRITES_PER_MINUTE = 2
    *_, refused = replies = [rate(mei_client, film, score) for score in (1, 2, 3)]

    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert "not saved" in refused.json()["message"]
    assert 0 < int(refused["Retry-After"]) <= 60
    assert mei.marks.get().score == 2
    assert mei_client.get("/").status_code == rate(omar_client, film, 5).status_code == 200


def test_visitors_are_counted_by_address(settings, client, film):
    settings.WRITES_PER_MINUTE = 1
    replies = [rate(client, film, 5, REMOTE_ADDR=address) for address in ("192.0.2.1", "192.0.2.1", "192.0.2.2")]
    assert [reply.status_code for reply in replies] == [401, 429, 401]


def test_the_count_begins_again_after_a_minute(settings, monkeypatch):
    settings.WRITES_PER_MINUTE, now = 1, time.time()
    limits.count_write(1)
    monkeypatch.setattr(time, "time", lambda: now + 61)
    limits.count_write(1)
    with pytest.raises(limits.RateLimitError):
        limits.count_write(1)


def test_separate_connections_share_one_exact_count(settings):
    settings.WRITES_PER_MINUTE = 50
    limits.count_write("first")

    def is_accepted(_):
        with suppress(limits.RateLimitError):
            limits.count_write(1)
            return True
        return False

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(is_accepted, range(80))) == 50


def test_counts_that_cannot_be_kept_refuse_no_rating(settings, mei_client, film):
    (settings.DATA_DIR / limits.FILE_NAME).write_text("no database" * 100)
    assert rate(mei_client, film, 5).status_code == 200


def test_uploads_have_a_limit_of_their_own(settings, mei, mei_client, film):
    settings.UPLOADS_PER_HOUR = 1
    for _ in range(2):
        reply = mei_client.post("/settings/import/", {"file": SimpleUploadedFile("a.csv", b"Title\nUp\n")})

    assertContains(reply, "Too many requests", status_code=429)
    assert (mei.imports.count(), rate(mei_client, film, 5).status_code) == (1, 200)


def test_a_class_can_sign_up_from_one_address_but_not_without_end(db, client):
    statuses = [client.post("/accounts/signup/").status_code for _ in range(101)]
    assert statuses == [200] * 100 + [429]


@pytest.mark.parametrize(("who", "megabytes"), [("client", 2), ("mei_client", 32), ("admin_client", 1024)])
def test_a_body_that_is_too_large_is_refused_by_its_stated_length(db, request, who, megabytes):
    reply = request.getfixturevalue(who).post("/settings/import/", CONTENT_LENGTH=str((megabytes + 2) * MEGABYTE))
    assertContains(reply, f"The limit is {megabytes} MB", status_code=413)


def test_a_form_without_files_has_the_small_limit(mei_client, film):
    assert rate(mei_client, film, "5" * 2 * MEGABYTE).status_code == 413


def test_a_full_disk_is_one_line_in_the_log_and_a_clear_refusal(monkeypatch, caplog, mei_client, film):
    def fail(*arguments):
        raise OperationalError("database or disk is full") from sqlite3.OperationalError()

    monkeypatch.setattr(marks, "perform", fail)
    reply = rate(mei_client, film, 5)

    assert (reply.status_code, "cannot save" in reply.json()["message"]) == (503, True)
    assert any("Free some space" in line.message and line.levelno == logging.ERROR for line in caplog.records)
    assert not any(line.exc_info for line in caplog.records)
