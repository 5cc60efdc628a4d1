import datetime

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.catalog.models import Film
from moviesite.imports import tasks
from moviesite.imports.members import requests
from moviesite.imports.models import ImportedRow
from tests.imports.members.results import catalogued, counts, latest, two_emmas

MIXED = """Title,Year,Rating (/10),Date,Review,Status
Heat,1995,8,2024-03-09,<b>Tense</b>,
Jaws,1976,6,,,
Emma,1996,6,,,
Up,2009,,,,wish
Alien,1979,eleven,,,
"""
NEODB = """title,info,links,timestamp,status,rating,comment,tags
Heat,imdb:tt0113277 year:1995,,2024-03-09T10:00:00+00:00,complete,8,Tense,
"""
BIG5 = "片名,年份\n花樣年華,2000\n臥虎藏龍,2000\n".encode("big5")


def test_the_preview_stores_nothing_and_foretells_the_import(upload, post, mei, mei_client, kept_files):
    two_emmas(), catalogued("Jaws", 1975)

    page = upload(MIXED)

    assert (mei.marks.count(), Film.objects.count(), ImportedRow.objects.count()) == (0, 3, 0)
    assert page.context["preview"].counts == {"watched": 2, "wish": 1, "ambiguous": 1, "failed": 1, "skipped": 0}
    for text in ("Heat (1995)", "4 stars", "2024-03-09", "&lt;b&gt;Tense", "“eleven”", "Films new to the site: 2."):
        assertContains(page, text)
    assertContains(mei_client.get(latest(), {"rows": "guessed"}), "It will be taken for Jaws (1975).")
    assertContains(mei_client.get(latest(), {"rows": "ambiguous"}), "It could be Emma (1996)")

    assertContains(post(latest(), confirm="", privacy="stated"), "Films new to the site: 2.")

    job = mei.imports.get()
    assert (counts(job), job.preview, kept_files()) == ({"added": 3, "ambiguous": 1, "failed": 1}, None, 0)
    assertContains(upload(MIXED), "Films that you have already marked: 3.")


def test_every_row_that_needs_a_look_can_be_reached(upload, mei_client):
    upload("Title,Rating (/5)\n" + "".join(f"Film {number},x\n" for number in range(150)))

    assertContains(mei_client.get(latest(), {"page": 150}), "Film 149")


def test_the_scale_and_the_dates_can_be_changed(upload, post, mei):
    upload("Title,Rating,Date\nHeat,4,3/4/2024\n")
    assertContains(post(latest(), reread="", scale=5, dates="dmy"), "2024-04-03")

    assertContains(post(latest(), reread="", scale=10, dates="mdy"), "2024-03-04")
    post(latest(), confirm="", scale=10, dates="mdy", privacy="private")

    assert mei.marks.values_list("score", "date", "private").get() == (4, datetime.date(2024, 3, 4), True)


def test_a_reading_that_was_not_previewed_is_not_imported(upload, post, mei):
    upload("Title,Rating\nHeat,4\n")
    assertContains(post(latest(), confirm="", scale=5), "Check before you import")

    assertContains(post(latest(), confirm="", scale=10, privacy="stated"), "2 stars")

    assert not mei.marks.exists()


@pytest.mark.parametrize("choice", [{"scale": 7}, {"dates": "ymd"}, {"encoding": "rot13"}, {"privacy": "public"}])
def test_a_choice_that_was_not_offered_is_refused(upload, post, mei, choice):
    upload("Title\nHeat\n")

    assertContains(post(latest(), confirm="", **{"privacy": "stated"} | choice), "Choose one of the answers.")
    assert not mei.marks.exists()


def test_confirming_twice_acts_once(upload, post, mei, monkeypatch):
    upload("Title\nHeat\n")
    queued, stale = [], mei.imports.get()
    monkeypatch.setattr(requests, "queue", queued.append)

    post(latest(), confirm="", privacy="stated")
    requests.confirm(stale, {"privacy": "private"})
    tasks.resume_imports()
    post(latest(), confirm="", privacy="private")

    for button in ("cancel", "reread"):
        assertContains(post(latest(), **{button: ""}), "This import has already begun.")
    assert (len(queued), mei.marks.get().private) == (1, False)


@pytest.mark.parametrize(("privacy", "is_private"), [("public", False), ("private", True)])
def test_the_member_chooses_where_the_file_does_not_say_what_was_private(upload, post, mei, privacy, is_private):
    assertNotContains(upload(NEODB), " checked")
    assertContains(post(latest(), confirm=""), "Choose whether your marks are public or private.")
    assertContains(post(latest(), confirm="", privacy="stated"), "Choose one of the answers.")
    assert not mei.marks.exists()

    post(latest(), confirm="", privacy=privacy)

    assert mei.marks.get().private == is_private


def test_a_member_whose_marks_are_all_private_is_not_asked(upload, post, mei):
    mei.private_by_default = True
    mei.save()
    assertNotContains(upload(NEODB), 'name="privacy"')

    post(latest(), confirm="")

    assert mei.marks.get().private


def test_the_file_outlasts_a_wrong_encoding(upload, post, mei):
    upload(BIG5)
    assertNotContains(post(latest(), reread="", encoding="big5"), 'role="alert"')

    assertContains(post(latest(), reread="", encoding="utf-8"), 'role="alert"')
    assertContains(post(latest(), reread="", encoding="big5"), "花樣年華")
    post(latest(), confirm="", encoding="big5", privacy="stated")

    assert mei.marks.count() == 2


def test_a_doubtful_encoding_shows_the_titles_and_asks(upload, post, mei):
    page = upload("title,year\n101忠狗,2000\n".encode("big5"))
    assertContains(page, '<div id="as-big5">101忠狗</div>')

    assertContains(post(latest(), question="encoding", answer="big5"), "101忠狗 (2000)")
    post(latest(), confirm="", encoding="big5", privacy="stated")

    assert (mei.marks.get().film.title_zh, mei.imports.get().readings) == ("101忠狗", None)
