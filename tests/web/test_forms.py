import pytest
from django.contrib.auth.models import Group
from django.urls import reverse

from moviesite.accounts.models import AccessPolicy, Member
from tests.tabs import Tab


@pytest.fixture
def settings_tab(client, mei):
    client.force_login(mei)
    return lambda response=None: Tab(client, reverse("settings"), response)


def test_an_older_tab_of_settings_changes_only_what_was_changed_in_it(settings_tab, mei):
    Member.objects.filter(pk=mei.pk).update(bio="One\nTwo", opted_out=True)
    older = settings_tab()
    settings_tab().save(private_by_default="on", bio="Newer", time_zone="Asia/Tokyo")

    older.save(display_name="Mei", opted_out=None)

    mei.refresh_from_db()
    assert (mei.private_by_default, mei.bio, mei.time_zone) == (True, "Newer", "Asia/Tokyo")
    assert (mei.display_name, mei.opted_out) == ("Mei", False)


def test_a_form_that_comes_back_with_errors_remembers_what_was_changed(settings_tab, mei):
    older = settings_tab()
    settings_tab().save(private_by_default="on")
    refused = settings_tab(older.save(display_name="M" * 41, bio="Kept"))

    refused.save(display_name="Mei")

    mei.refresh_from_db()
    assert (mei.private_by_default, mei.bio, mei.display_name) == (True, "Kept", "Mei")


@pytest.mark.parametrize(("extra", "stored"), [("", 1000), ("x", 0)])
def test_a_line_break_counts_as_one_character(settings_tab, mei, extra, stored):
    settings_tab().save(bio="x\r\n" * 499 + "xx" + extra)

    mei.refresh_from_db()
    assert len(mei.bio) == stored


def test_an_older_tab_of_the_admin_keeps_a_members_newer_groups_and_ban(admin_client, mei):
    url, group = reverse("admin:accounts_member_change", args=[mei.pk]), Group.objects.create(name="Editors")
    older = Tab(admin_client, url)
    Tab(admin_client, url).save(groups=[group.pk], is_active=None)

    older.save(display_name="Mei")

    mei.refresh_from_db()
    assert (mei.display_name, mei.is_active, list(mei.groups.all())) == ("Mei", False, [group])


def test_a_first_choice_of_many_survives_an_error(admin_client, mei):
    url, group = reverse("admin:accounts_member_change", args=[mei.pk]), Group.objects.create(name="Editors")
    refused = Tab(admin_client, url, Tab(admin_client, url).save(groups=[group.pk], username="not valid"))

    refused.save(username="mei")

    assert list(mei.groups.all()) == [group]


def test_an_older_tab_does_not_open_a_closed_site(admin_client):
    url = reverse("admin:accounts_accesspolicy_change", args=[AccessPolicy.ONLY_ROW])
    older = Tab(admin_client, url)
    Tab(admin_client, url).save(visitors_may_read=None)

    older.save(sign_up=AccessPolicy.SignUp.INVITED)

    policy = AccessPolicy.current()
    assert (policy.visitors_may_read, policy.sign_up) == (False, AccessPolicy.SignUp.INVITED)
