import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from moviesite.imports import tasks
from moviesite.imports.members import requests
from moviesite.imports.members.importing import import_now


@pytest.fixture(autouse=True)
def precomputes(monkeypatch):
    queued = []
    monkeypatch.setattr(tasks, "queue_precompute", lambda: queued.append(True))
    return queued


@pytest.fixture
def bring(mei, tmp_path):
    """Import lines of a typed sheet, or a whole file's bytes."""

    def import_file(*lines, member=mei, header="Title,Year,Rating (/10),Date,Review,Tags,IMDb,Status", **options):
        path = tmp_path / "history"
        path.write_bytes(lines[0] if isinstance(lines[0], bytes) else "\n".join([header, *lines, ""]).encode())
        return import_now(member, path, **options)

    return import_file


@pytest.fixture
def undo(django_capture_on_commit_callbacks):
    def undo_import(job):
        with django_capture_on_commit_callbacks(execute=True):
            requests.start_undoing(job)
        job.refresh_from_db()
        assert (job.state, job.error) == ("done", "")

    return undo_import


@pytest.fixture
def post(mei_client, django_capture_on_commit_callbacks):
    def post_and_follow(address, **form):
        with django_capture_on_commit_callbacks(execute=True):
            response = mei_client.post(address, form)
        return mei_client.get(response.url) if response.status_code == 302 else response

    return post_and_follow


@pytest.fixture
def upload(post):
    def upload_file(content, name="<mine>.csv", **form):
        content = content.encode() if isinstance(content, str) else content
        return post(reverse("imports"), file=SimpleUploadedFile(name, content), **form)

    return upload_file


@pytest.fixture
def kept_files(settings):
    return lambda: len(list(settings.MEDIA_ROOT.glob("*")))
