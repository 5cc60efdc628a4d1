import datetime

import pytest
from django.urls import reverse
from django.utils import timezone
from pytest_django.asserts import assertContains

from moviesite.accounts.deletion import delete_own_account
from moviesite.imports import tasks
from moviesite.imports.members import importing, marks, requests
from moviesite.imports.models import HistoryImport
from recommender.services.users import user_context
from tests.imports.members.results import catalogued, counts, latest, two_emmas

UNSTATED = "Title,Rating,Date\nHeat,4,3/4/2024\n"


def test_the_scale_and_the_dates_are_asked_for_without_a_second_upload(upload, post, mei, kept_files, precomputes):
    assertContains(upload(UNSTATED, private="on"), "ratings like “4”")
    assertContains(post(latest(), question="scale", answer="7"), "Choose one of the answers.")
    assertContains(post(latest(), question="scale", answer="5"), "dates like “3/4/2024”")
    post(latest(), question="scale", answer="10")  # from a page left open
    assert (mei.marks.count(), kept_files(), precomputes) == (0, 1, [])

    assertContains(post(latest(), question="dates", answer="dmy"), "2024-04-03")
    assertContains(post(latest(), confirm="", scale=5, dates="dmy", privacy="private"), "See my suggestions")

    assert mei.marks.values_list("score", "date", "private").get() == (8, datetime.date(2024, 4, 3), True)
    assert (kept_files(), precomputes) == (0, [True])


@pytest.mark.parametrize("text", [UNSTATED, "Title\nHeat\n"], ids=["question", "preview"])
@pytest.mark.parametrize("end", ["cancel", "another", "a day", "account"])
def test_a_file_that_waits_for_an_answer_does_not_stay(
    upload, post, mei, kept_files, django_capture_on_commit_callbacks, end, text
):
    upload(text)
    tasks.forget_unanswered()
    assert kept_files() == 1

    with django_capture_on_commit_callbacks(execute=True):
        if end == "cancel":
            post(latest(), cancel="")
        elif end == "another":
            upload("Title\nUp\n")
            post(latest(), confirm="", privacy="stated")
        elif end == "a day":
            mei.imports.update(created=timezone.now() - datetime.timedelta(hours=25))
            tasks.forget_unanswered()
        else:
            delete_own_account(mei)

    assert kept_files() == 0


@pytest.mark.parametrize(("text", "cause"), [("", "is empty"), ("a,b\n1,2\n", "not a film history")])
def test_a_refused_file_shows_its_cause_and_is_deleted(upload, kept_files, text, cause):
    page = upload(text)

    assertContains(page, cause)
    assertContains(page, "<h1>&lt;mine&gt;.csv</h1>")
    assert kept_files() == 0


def test_no_file_or_too_large_a_one_starts_nothing(post, upload, monkeypatch):
    monkeypatch.setattr(requests, "MAX_FILE_BYTES", 5)

    assertContains(post(reverse("imports")), "Choose a file first.")
    assertContains(upload("Title\nUp\n"), ">The file is larger than 32 MB.<")
    assert not HistoryImport.objects.exists()


def test_progress_shows_until_a_restart_finishes_the_job(upload, post, mei, mei_client, monkeypatch, kept_files):
    store_rows, batches = marks.store_rows, []

    def die_in_the_third_batch(job, rows, room):
        batches.append(rows)
        if len(batches) == 3:
            raise SystemExit
        store_rows(job, rows, room)

    two_emmas()
    monkeypatch.setattr(importing, "FILMS_PER_BATCH", 1)
    monkeypatch.setattr(marks, "store_rows", die_in_the_third_batch)
    upload("Title,Rating (/5)\nHeat,4\nUp,3\nBad,9\nEmma,1\nJaws,5\nAlien,2\n")
    with pytest.raises(SystemExit):
        post(latest(), confirm="", privacy="stated")
    assert mei.marks.count() == 2
    assertContains(mei_client.get(latest(), headers={"HX-Request": "true"}), "Saving your marks")
    assertContains(upload("Title\nUp\n"), "still being imported")

    tasks.resume_imports()

    assert (counts(mei.imports.get()), kept_files()) == ({"added": 4, "failed": 1, "ambiguous": 1}, 0)
    assert mei_client.get(latest(), headers={"HX-Request": "true"}).headers["HX-Refresh"] == "true"


def test_only_the_owner_sees_or_changes_an_import(bring, client, omar_client, admin_client, mei):
    emma, _other = two_emmas()
    job = bring("Heat,1995,8", "Emma,1996,6")
    form = {"row": job.rows.get(outcome="ambiguous").pk, "film": emma}

    for address in (job.get_absolute_url(), reverse("undo_import", args=[job.pk])):
        assert client.get(address).status_code == 302
        for other in (omar_client, admin_client):
            assert (other.get(address).status_code, other.post(address, form).status_code) == (404, 404)
    assert not omar_client.get(reverse("imports")).context["page"]
    assert mei.marks.count() == 1


@pytest.mark.parametrize("film", ["", "x", "9" * 30, "²", "1234"])
def test_a_film_that_was_not_offered_is_refused(bring, post, mei, film):
    two_emmas()
    job = bring("Emma,1996,6")

    assertContains(post(latest(), row=job.rows.get().pk, film=film), "Choose one of the films shown.")
    assert not mei.marks.exists()


def test_more_questions_cost_no_more_queries(bring, mei_client, django_assert_max_num_queries):
    for number in range(8):
        catalogued(f"Twin {number}", 1990), catalogued(f"Twin {number}", 2000)
    one, many = bring("Twin 0"), bring(*(f"Twin {number}" for number in range(8)))
    with django_assert_max_num_queries(50) as with_one:
        mei_client.get(one.get_absolute_url())

    with django_assert_max_num_queries(len(with_one)):
        assertContains(mei_client.get(many.get_absolute_url()), "This one", count=16)


def test_suggestions_follow_an_import_without_retraining(club, upload, post, mei, mei_client):
    lines = [f"{film.title},{film.year},5" for film in club.crime[:8]]

    upload("\n".join(["Title,Year,Rating (/5)", *lines, ""]))
    post(latest(), confirm="", privacy="stated")

    page = mei_client.get(reverse("films_for_you")).text
    assert user_context(mei).rating_count == 8
    assert page.index(" Heist") < (page + " Bunny").index(" Bunny")
