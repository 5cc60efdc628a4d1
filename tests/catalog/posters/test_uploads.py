import os
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.models import AccessPolicy
from moviesite.catalog.models import Film
from moviesite.catalog.posters.storage import POSTERS, hand_over_upload, sweep
from tests.catalog.posters.images import names_on_disk, plain, upload
from tests.catalog.test_admin import INLINES

pytestmark = pytest.mark.django_db(transaction=True)


def send(client, film, content=None, **fields):
    file = {"new_poster": SimpleUploadedFile("海报.png", content)} if content else {}
    response = client.post(f"/admin/catalog/film/{film.pk}/change/", {"title_en": "Emma"} | INLINES | file | fields)
    film.refresh_from_db()
    return response


def test_a_new_film_is_added_with_its_poster_and_each_width_is_served(admin_client, client):
    file = SimpleUploadedFile("poster.jpg", plain(kind="JPEG"))
    admin_client.post("/admin/catalog/film/add/", {"title_en": "Emma", "new_poster": file} | INLINES)

    page = client.get(Film.objects.get().get_absolute_url())
    replies = [client.get(address) for address in re.findall(r"(/posters/\S+) \d+w", page.text)]

    assert [(reply["Content-Type"], reply.content[8:12]) for reply in replies] == [("image/webp", b"WEBP")] * 4
    assert replies[0]["Cache-Control"] == "private, max-age=31536000, immutable"
    assert "Cookie" not in replies[0]["Vary"]


def test_a_file_that_is_no_image_changes_nothing(admin_client, film):
    assertContains(send(admin_client, film, b"%PDF-1.7"), "This file is not a JPEG")
    assert (film.title_en, film.poster, names_on_disk()) == ("In the Mood for Love", "", set())


def test_a_poster_outlasts_an_edit_and_a_new_one_has_a_new_name(admin_client, film):
    send(admin_client, film, plain("red"))
    first = film.poster
    send(admin_client, film)
    assert names_on_disk() == {first} == {film.poster}
    assertContains(admin_client.get(f"/admin/catalog/film/{film.pk}/change/"), first)

    send(admin_client, film, plain("blue"))

    assert names_on_disk() == {film.poster} != {first}
    assert admin_client.get(f"/posters/{first}-180.webp").status_code == 404


def test_removing_a_poster_brings_back_the_typographic_one(admin_client, film):
    upload(film)
    assertNotContains(admin_client.get(film.get_absolute_url()), 'data-title="In the Mood')
    send(admin_client, film, remove_poster="on")
    assertContains(admin_client.get(film.get_absolute_url()), 'data-title="Emma"')
    assert not names_on_disk()


def test_files_go_with_their_film(film):
    upload(film)
    Film.objects.all().delete()
    assert not names_on_disk()


def test_a_closed_site_shows_posters_only_to_members(client, mei_client, film):
    upload(film)
    AccessPolicy.objects.create(pk=AccessPolicy.ONLY_ROW, visitors_may_read=False)
    assert [one.get(f"/posters/{film.poster}-180.webp").status_code for one in (client, mei_client)] == [302, 200]


def test_pictures_cost_a_list_no_query(client, django_assert_num_queries):
    films = [Film.objects.create(title_en=f"Emma {number}") for number in range(5)]
    client.get("/search/?q=emma")
    with CaptureQueriesContext(connection) as without_pictures:
        client.get("/search/?q=emma")
    count = len(without_pictures)
    for film in films:
        upload(film)
    with django_assert_num_queries(count):
        assertContains(client.get("/search/?q=emma"), "poster pictured", count=5)


@pytest.mark.parametrize("has_its_own", [True, False])
def test_a_film_that_takes_in_another_gains_its_upload_only_if_it_has_none(film, has_its_own):
    twin = Film.objects.create(title_zh="花样年华")
    upload(twin)
    if has_its_own:
        upload(film)
    expected = film.poster or twin.poster

    hand_over_upload(twin, film)
    twin.delete()

    assert names_on_disk() == {Film.objects.get().poster} == {expected}


def test_the_sweep_takes_only_old_files_that_no_film_names(film):
    upload(film)
    POSTERS.file_of("stray", 90).touch()
    for file in POSTERS.path().iterdir():
        os.utime(file, (0, 0))
    POSTERS.file_of("uncommitted", 90).touch()
    sweep()
    assert names_on_disk() == {film.poster, "uncommitted"}
