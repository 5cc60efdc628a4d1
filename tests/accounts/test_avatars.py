import base64
import os
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import ExifTags, Image
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.avatars import AVATARS, LARGE, SMALL, avatar_url, set_avatar, sweep
from moviesite.accounts.deletion import delete_own_account
from moviesite.accounts.models import AccessPolicy, Member
from moviesite.exports.records import everything
from tests.catalog.posters.images import plain


@pytest.fixture
def committed(django_capture_on_commit_callbacks):
    return lambda: django_capture_on_commit_callbacks(execute=True)


@pytest.fixture
def pictured(mei):
    set_avatar(mei, BytesIO(plain()))
    return avatar_url(mei, SMALL)


def stored():
    return {file.name.rpartition("-")[0] for file in AVATARS.path().glob("*")}


def upload(client, content):
    return client.post("/settings/picture/", {"picture": SimpleUploadedFile("me.jpg", content)}, follow=True)


def test_a_photo_becomes_a_square_without_its_metadata(mei, mei_client, client):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "Home address"
    Image.new("RGB", (900, 400), "red").save(photo := BytesIO(), "JPEG", exif=exif)

    upload(mei_client, photo.getvalue())

    mei.refresh_from_db()
    assertContains(client.get(mei.get_absolute_url()), avatar_url(mei, LARGE))
    served = client.get(avatar_url(mei, LARGE)).content
    image = Image.open(BytesIO(served))
    assert (image.format, image.size, dict(image.getexif())) == ("WEBP", (LARGE, LARGE), {})
    assert b"Home address" not in served
    assert base64.b64decode(everything(mei)["profile"]["avatar"]) == served


def test_a_bad_file_is_explained_and_the_old_picture_stays(mei, mei_client, pictured):
    assertContains(upload(mei_client, b"<svg/>"), "not a JPEG")
    assert stored() == {Member.objects.get().avatar} == {mei.avatar}


def test_a_new_picture_or_none_takes_the_old_files_away(mei, mei_client, pictured, committed):
    with committed():
        upload(mei_client, plain())
    assert stored() == {Member.objects.get().avatar} != {mei.avatar}
    with committed():
        page = mei_client.post("/settings/picture/", {"remove": "yes"}, follow=True)
    assert stored() == set()
    assertContains(page, 'data-initial="M"')


def test_a_members_only_site_shows_pictures_to_members_alone(client, omar_client, pictured):
    AccessPolicy(pk=AccessPolicy.ONLY_ROW, visitors_may_read=False).save()
    assert client.get(pictured).status_code == 302
    assert "private" in omar_client.get(pictured)["Cache-Control"]


def test_the_picture_goes_with_the_account(mei, client, pictured, committed):
    with committed():
        delete_own_account(mei)
    assert (stored(), client.get(pictured).status_code) == (set(), 404)


def test_an_admin_removes_a_picture(mei, admin_client, pictured, committed):
    address = f"/admin/accounts/member/{mei.pk}/change/"
    assertContains(admin_client.get(address), pictured)
    with committed():
        admin_client.post(address, {"username": "mei", "is_active": "on", "remove_picture": "on"})
    assertNotContains(admin_client.get(address), pictured)
    assert stored() == set()


def test_the_sweep_takes_only_stray_files(mei, pictured):
    AVATARS.file_of("stray", SMALL).touch()
    for file in AVATARS.path().iterdir():
        os.utime(file, (0, 0))
    sweep()
    assert stored() == {mei.avatar}
