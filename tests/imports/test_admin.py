import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from pytest_django.asserts import assertContains

from moviesite.imports import tasks
from moviesite.imports.models import Upload
from moviesite.ratings.models import Mark
from recommender.models import ReferenceSet
from tests.imports.files import DATA_SETS


@pytest.fixture
def precomputes(monkeypatch):
    queued = []
    monkeypatch.setattr(tasks, "queue_precompute", lambda: queued.append(True))
    return queued


@pytest.fixture
def upload(admin_client, django_capture_on_commit_callbacks, precomputes):
    def upload_and_open_report(name, content, **fields):
        with django_capture_on_commit_callbacks(execute=True):
            form = {"file": SimpleUploadedFile(name, content), **fields}
            response = admin_client.post(reverse("admin:imports_upload_add"), form)
        return admin_client.get(response.url)

    return upload_and_open_report


def test_a_zip_becomes_reference_ratings_and_retrains_once(upload, precomputes, settings):
    content = (DATA_SETS / "ml-csv.zip").read_bytes()

    assertContains(upload("ml-csv.zip", content), "Reference ratings: 8 added, from 3 raters.")
    assertContains(upload("ml-csv.zip", content), "these 8 were already loaded")

    assert ReferenceSet.objects.get().name == "ml-csv"
    assert len(precomputes) == 1
    assert not list(settings.MEDIA_ROOT.iterdir())


def test_a_zips_raters_can_become_members(upload):
    page = upload("ml-csv.zip", (DATA_SETS / "ml-csv.zip").read_bytes(), as_members="on")

    assertContains(page, "Members: 3, of whom 3 new.")
    assert Mark.objects.count() == 8


def test_a_tables_report_lists_failed_rows_as_text(upload):
    page = upload("club.csv", b"member,title,rating,date\nmei,Heat,8,3/4/2024\nmei,Up,<b>\n", scale=10, dates="dmy")

    assertContains(page, "Line 3: “&lt;b&gt;” is not a rating.")
    assert Mark.objects.values_list("score", "date__month").get() == (8, 4)


def test_a_refused_file_shows_its_cause_and_is_deleted(upload, precomputes, settings):
    page = upload("club.csv", b"member,title,rating\nmei,Heat,4\n")

    assertContains(page, "club.csv, line 2: The file does not say whether ratings are out of 5 or 10.")
    assert (Upload.objects.get().state, Mark.objects.count(), precomputes) == ("failed", 0, [])
    assert not list(settings.MEDIA_ROOT.iterdir())


def test_a_member_cannot_upload(mei_client):
    mei_client.post(reverse("admin:imports_upload_add"), {"file": SimpleUploadedFile("films.csv", b"title\nHeat\n")})

    assert not Upload.objects.exists()
