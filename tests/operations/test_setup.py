import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.models import AccessPolicy, Member
from moviesite.catalog.models import Film
from moviesite.imports.models import Upload
from moviesite.imports.tasks import run_upload
from moviesite.operations.first_admin import issue_path
from moviesite.operations.models import CatalogueLoad, ReferenceDownload
from moviesite.operations.setup import grouplens, tasks
from moviesite.sources import builtin
from recommender.models import Precompute, ReferenceSet
from tests.conftest import PASSWORD
from tests.fake_server import Reply

PAGE = "/admin/setup/"
DOWNLOAD = {"action": "download", "accepts_terms": "on"}


def account(name):
    return {"username": name, "password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture
def operator(db, client):
    client.post(issue_path(), account("lan"))
    yield client
    client.post(PAGE, {"action": "save", "sign_up": "open"})  # Error pages remember the last name that was read.
    client.get(PAGE)


@pytest.fixture
def group_lens(fake_server, settings):
    settings.GROUPLENS_URL = fake_server.url
    return fake_server


def movielens_zip():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("ml/movies.csv", "movieId,title,genres\n1,Heat (1995),Crime\n")
        archive.writestr("ml/links.csv", "movieId,imdbId,tmdbId\n1,0113277,949\n")
        archive.writestr("ml/ratings.csv", "userId,movieId,rating,timestamp\n1,1,4.0,964982703\n2,1,3.0,964982703\n")
    return file.getvalue()


def test_a_new_site_admits_a_club_by_one_link_until_it_is_replaced(operator):
    link = operator.get(PAGE).context["link"]
    Client().post("/accounts/signup/", account("stranger"))
    for name in ("mei", "omar"):
        Client().post(link, account(name))
    operator.post(PAGE, {"action": "invite"})
    Client().post(link, account("late"))
    Client().post(operator.get(PAGE).context["link"], account("kim"))

    assert set(Member.objects.values_list("username", flat=True)) == {"lan", "mei", "omar", "kim"}


def test_a_site_with_members_stays_open_and_loads_nothing(mei, client):
    client.post(issue_path(), account("lan"))

    assertContains(client.get(PAGE), "Load the catalogue")
    assert AccessPolicy.current().sign_up == "open"
    assert not CatalogueLoad.objects.exists()


def test_the_catalogue_loads_with_no_click_and_a_precompute_follows(operator, monkeypatch):
    rows = builtin.read_built_in()[:20]
    monkeypatch.setattr(builtin, "read_built_in", lambda: rows)
    assertContains(operator.post(PAGE, {"action": "load"}, follow=True), 'hx-select="#catalogue"')

    tasks.load_catalogue.call_local(CatalogueLoad.objects.get().pk)

    page = operator.get(PAGE)
    assertContains(page, "The catalogue is loaded.")
    assertNotContains(page, 'hx-select="#catalogue"')
    assert (Film.objects.count(), Precompute.objects.count()) == (20, 1)


def test_the_chosen_name_is_on_pages_and_in_emails_and_the_setting_is_the_default(operator, settings, mailoutbox):
    settings.SENDS_EMAIL, settings.SITE_NAME = True, "From the setting"
    assertContains(operator.get("/"), "From the setting")

    operator.post(PAGE, {"action": "save", "name": "周四\n影社", "sign_up": "invited"})
    operator.post("/accounts/email/", {"action_add": "", "email": "lan@example.com"})

    for address in ("/", "/admin/"):
        assertContains(operator.get(address), "周四 影社")
    assert mailoutbox[0].subject.startswith("[周四 影社] ")
    assert "on 周四 影社" in mailoutbox[0].body


def test_movielens_is_downloaded_only_once_its_terms_are_accepted(operator, group_lens):
    group_lens.on("/ml-latest-small.zip", Reply(movielens_zip()))
    assertContains(operator.post(PAGE, {"action": "download"}), "terms first")
    assert not ReferenceDownload.objects.exists()

    operator.post(PAGE, DOWNLOAD)
    tasks.download_references.call_local(ReferenceDownload.objects.get().pk)

    assertContains(operator.get(PAGE), "ml-latest-small is loaded. Ratings: 2.")
    assert Precompute.objects.exists()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=503), "status 503"),
        (Reply(hang_up=True), "could not be reached"),
        (Reply(movielens_zip(), cut_at=50), "could not be reached"),
        (Reply(b"PK", headers={"Content-Length": 2**30}), "too large"),
        (Reply(b"x" * 1000, drip=0.05), "took over"),
        (Reply("<html>Sign in to the campus network</html>"), "zip"),
    ],
)
def test_a_failed_download_says_why_and_can_be_tried_again(operator, group_lens, monkeypatch, reply, cause):
    if reply.drip:
        monkeypatch.setattr(grouplens, "MOST_SECONDS", 0)
    group_lens.on("*", reply)
    operator.post(PAGE, DOWNLOAD)
    tasks.download_references.call_local(ReferenceDownload.objects.get().pk)

    assert cause in ReferenceDownload.objects.get(state="failed").error
    page = operator.get(PAGE)
    assertContains(page, "Failed: ")
    assertContains(page, "Download and load")
    assert not ReferenceSet.objects.exists()


def test_an_upload_leads_to_its_preview(operator):
    operator.post(PAGE, {"action": "upload", "file": SimpleUploadedFile("ml.zip", movielens_zip())})
    run_upload.call_local(pk := Upload.objects.get().pk)

    assertContains(operator.get(PAGE), f"/admin/imports/upload/{pk}/change/")


def test_wikidata_is_started_and_paused(operator, settings, fake_server):
    settings.WIKIDATA_URL = fake_server.url
    assert operator.post(PAGE, {"action": "fetch", "contact": ""}).context["errors"]["wikidata"]
    assertContains(operator.post(PAGE, {"action": "fetch", "contact": "lan@example.com"}, follow=True), "Pause")
    assertContains(operator.post(PAGE, {"action": "pause"}, follow=True), "The download is paused.")


def test_staff_who_are_not_superusers_are_kept_out(mei, mei_client):
    Member.objects.filter(pk=mei.pk).update(is_staff=True)
    assert mei_client.post(PAGE, {"action": "load"}).status_code == 403
