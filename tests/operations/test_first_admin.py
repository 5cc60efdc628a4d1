from pytest_django.asserts import assertContains

from moviesite.accounts.models import AccessPolicy, Member
from moviesite.operations.first_admin import issue_path
from tests.conftest import PASSWORD

FORM = {"username": "lan", "password1": PASSWORD, "password2": PASSWORD}


def test_the_link_makes_one_admin_and_signs_them_in_even_on_a_closed_site(db, client):
    AccessPolicy.objects.create(sign_up=AccessPolicy.SignUp.CLOSED, visitors_may_read=False)
    path = issue_path()
    assertContains(client.get(path), "Make the admin")

    assert client.post(path, FORM, follow=True).request["PATH_INFO"] == "/admin/setup/"
    assert Member.objects.get().is_superuser
    Member.objects.all().delete()
    assert client.post(path, FORM).status_code == 404


def test_only_the_latest_link_works(db, client):
    earlier, latest = issue_path(), issue_path()
    for path in (earlier, latest.partition("?")[0], latest[:-1] + "é"):
        assert client.post(path, FORM).status_code == 404
    assert not Member.objects.exists()


def test_a_refused_form_leaves_the_link_usable(mei, client):
    path = issue_path()
    for mistake in ({"password1": "123", "password2": "123"}, {"username": "MEI"}):
        assert client.post(path, FORM | mistake).status_code == 200
    assert client.post(path, FORM).status_code == 302


def test_a_real_admin_ends_the_need_for_a_link_and_the_demos_does_not(db, client):
    Member.objects.create_superuser("demo-admin", origin=Member.Origin.SIMULATED)
    path = issue_path()
    assert client.get(path).status_code == 200
    Member.objects.create_superuser("kim")
    assert (client.get(path).status_code, issue_path()) == (404, None)
