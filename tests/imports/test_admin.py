import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from pytest_django.asserts import assertContains

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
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
def post(admin_client, django_capture_on_commit_callbacks, precomputes):
    def post_and_follow(address, form):
        with django_capture_on_commit_callbacks(execute=True):
            response = admin_client.post(address, form)
        return admin_client.get(response.url)

    return post_and_follow


@pytest.fixture
def preview(post):
    return lambda name, content, **fields: post(
        reverse("admin:imports_upload_add"), {"file": SimpleUploadedFile(name, content), **fields}
    )


@pytest.fixture
def answer(post):
    return lambda **form: post(reverse("admin:imports_upload_answer", args=[Upload.objects.latest("pk").pk]), form)


@pytest.fixture
def upload(preview, answer):
    def upload_and_confirm(name, content, **fields):
        preview(name, content, **fields)
        return answer()

    return upload_and_confirm


def test_a_table_is_previewed_and_nothing_is_stored_until_it_is_confirmed(preview, answer, film, mei):
    page = preview("club.csv", "member,title,rating,mood\nmei,花样年华,★★★★\nzoe,<Up>,★★\nzoe,Heat,x\n".encode())

    for text in (
        "A table of members&#x27; marks. Rows: 3.",
        "Films: 1 in the catalogue, up to 1 new.",
        "Members: 2, of whom 1 new.",
        "<td>zoe</td><td>&lt;Up&gt;</td><td>2 ★</td>",
        "Columns not used: mood.",
        "Line 4: “x” is not a rating.",
    ):
        assertContains(page, text)
    assert (Film.objects.count(), Mark.objects.count()) == (1, 0)
    assert not Member.objects.filter(username="zoe").exists()

    assertContains(answer(), "Marks: 1 added")
    assertContains(answer(), "Marks: 1 added")
    assert Upload.objects.get().preview is None


def test_a_preview_can_be_cancelled(preview, answer, settings):
    page = preview("ml-csv.zip", (DATA_SETS / "ml-csv.zip").read_bytes())
    assertContains(page, "A public data set. Ratings: 8, from 3 raters.")

    answer(cancel="")

    assert (Upload.objects.count(), Film.objects.count(), list(settings.MEDIA_ROOT.iterdir())) == (0, 0, [])


def test_a_table_of_films_is_previewed_with_its_ids(preview):
    assertContains(preview("f.csv", b"title,imdb_id\nHeat,tt0113277\n"), "<td>Heat</td><td>imdb tt0113277</td>")


def test_staff_without_the_permission_cannot_confirm(preview, mei, mei_client):
    preview("f.csv", b"title\nHeat\n")
    mei.is_staff = True
    mei.save()

    assert mei_client.post(reverse("admin:imports_upload_answer", args=[Upload.objects.get().pk])).status_code == 403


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


def test_a_refused_file_shows_its_cause_and_is_deleted(preview, precomputes, settings):
    page = preview("club.csv", b"member,title,rating\nmei,Heat,4\n")

    assertContains(page, "club.csv does not say whether a rating such as “4” is out of 5 or 10.")
    assertContains(page, "choose under “Ratings are out of”")
    assert (Upload.objects.get().state, Mark.objects.count(), precomputes) == ("failed", 0, [])
    assert not list(settings.MEDIA_ROOT.iterdir())


def test_a_member_cannot_upload(mei_client):
    mei_client.post(reverse("admin:imports_upload_add"), {"file": SimpleUploadedFile("films.csv", b"title\nHeat\n")})

    assert not Upload.objects.exists()


def test_a_doubtful_date_is_explained_in_the_words_of_the_form(preview):
    preview("club.csv", b"member,title,date\nmei,Heat,3/4/2024\n")

    assert Upload.objects.get().error.endswith("Upload it again, and choose under “3/4/2024 means”.")


def test_a_grid_is_previewed_and_imported(preview, answer):
    page = preview("club.csv", b"Film,Ann,Bo,Average\nRan,,,\nHeat,4/5,3/5,3.5\n")
    assertContains(page, "<td>Bo</td><td>Heat</td><td>3 ★</td>")

    assertContains(answer(), "Films: 2, of which 2 new.")
    assert set(Mark.objects.values_list("member__username", "score")) == {("Ann", 8), ("Bo", 6)}


def test_the_form_takes_the_files_encoding(upload):
    upload("films.csv", "title,year\n活著,1994\n".encode("big5"), encoding="big5")

    assert Film.objects.get().title_zh == "活著"


def test_the_chosen_encoding_is_not_second_guessed(preview):
    page = preview("films.csv", "title\n重庆森林\n".encode("gb18030"), encoding="utf-8")

    assertContains(page, "is not text in utf-8")
