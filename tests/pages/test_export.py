import codecs
import re
from urllib.parse import unquote

import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.models import Member
from moviesite.exports.formats import FORMATS
from moviesite.ratings.writing import add_review


def download(client, kind):
    return client.get(reverse("export"), {"format": kind})


def test_each_link_downloads_the_members_own_file(mei, mei_client, omar, film):
    add_review(mei.marks.create(film=film), "Noodles")
    add_review(omar.marks.create(film=film), "Corridors")

    kinds = re.findall(r'href="\?format=(\w+)"', mei_client.get(reverse("export")).text)

    assert kinds == list(FORMATS)
    for kind in kinds:
        response = download(mei_client, kind)
        assertContains(response, "Noodles")
        assertNotContains(response, "Corridors")
        assert response["Content-Disposition"].startswith('attachment; filename="moviesite-mei-')
        assert "no-store" in response["Cache-Control"]


def test_the_page_offers_no_file_that_would_be_empty(mei_client):
    assert re.findall(r'href="\?format=(\w+)"', mei_client.get(reverse("export")).text) == ["json"]


def test_the_csv_tells_excel_that_it_is_utf_8(mei_client):
    assert download(mei_client, "csv").content.startswith(codecs.BOM_UTF8)


def test_a_visitor_is_asked_to_sign_in(client, db):
    assert download(client, "json").url.startswith(reverse("account_login"))


def test_an_unknown_format_is_not_found(mei_client):
    assert download(mei_client, "xml").status_code == 404


@pytest.mark.parametrize(("username", "shown"), [("小梅", "小梅"), ('../a"\r\nb;c\\', "_._a_b_c_"), ("a.exe", "a.exe")])
def test_the_file_name_is_safe_for_any_username(mei, mei_client, username, shown):
    Member.objects.filter(pk=mei.pk).update(username=username)

    header = download(mei_client, "json")["Content-Disposition"]

    assert header.isascii()
    assert re.fullmatch(
        rf"""attachment; filename(="|\*=utf-8'')moviesite-{re.escape(shown)}-[\d-]+\.json"?""", unquote(header)
    )
