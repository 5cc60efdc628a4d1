import pytest
from django.contrib.auth.models import Group, Permission

from moviesite.accounts.models import Member
from tests.accounts.test_signing_in import NEW_PASSWORD
from tests.conftest import signed_in

MEMBERS = "/admin/accounts/member/"


@pytest.fixture
def staff(db):
    """Has every permission, but is no superuser."""
    member = Member.objects.create_user("staff", is_staff=True)
    member.user_permissions.set(Permission.objects.all())
    return member


def test_staff_edit_a_member_but_give_no_powers(staff, mei):
    fields = {"username": "mei", "display_name": "May", "is_staff": "on", "is_superuser": "on"}
    signed_in(staff).post(f"{MEMBERS}{mei.pk}/change/", fields | {"user_permissions": Permission.objects.first().pk})
    mei.refresh_from_db()
    assert (mei.display_name, mei.is_admin, mei.user_permissions.count()) == ("May", False, 0)


def test_staff_cannot_make_themselves_a_superuser(staff):
    signed_in(staff).post(f"{MEMBERS}{staff.pk}/change/", {"username": "staff", "is_superuser": "on"})
    signed_in(staff).post(f"{MEMBERS}add/", {"username": "puppet", "is_superuser": "on"} | NEW_PASSWORD)
    assert list(Member.objects.order_by("pk").values_list("is_superuser", flat=True)) == [False, False]


@pytest.mark.parametrize("power", ["is_staff", "is_superuser"])
@pytest.mark.parametrize(
    ("page", "fields"),
    [
        ("{}/change/", {"username": "boss", "email": "staff@example.com", "is_active": "on"}),
        ("{}/password/", NEW_PASSWORD),
        ("{}/delete/", {"post": "yes"}),
        ("", {"action": "delete_selected", "post": "yes"}),
        ("", {"action": "issue_reset_links"}),
    ],
)
def test_staff_cannot_take_over_or_delete_another_admin(staff, power, page, fields):
    boss = Member.objects.create_user("boss", **{power: True})
    before = Member.objects.values().get(pk=boss.pk)
    response = signed_in(staff).post(MEMBERS + page.format(boss.pk), fields | {"_selected_action": boss.pk})
    assert (response.status_code, Member.objects.values().get(pk=boss.pk)) == (403, before)


def test_staff_cannot_widen_their_own_group(staff):
    group = staff.groups.create(name="Moderators")
    signed_in(staff).post(f"/admin/auth/group/{group.pk}/change/", {"name": "All", "permissions": 1})
    assert Group.objects.get().name == "Moderators"


def test_the_admin_offers_no_way_to_add_an_address_to_an_account(admin_client):
    assert admin_client.get("/admin/account/emailaddress/add/").status_code == 404


def test_a_superuser_gives_powers_but_cannot_lock_themselves_out(admin_client, admin_user, mei):
    admin_client.post(f"{MEMBERS}{mei.pk}/change/", {"username": "mei", "is_active": "on", "is_staff": "on"})
    admin_client.post(f"{MEMBERS}{admin_user.pk}/change/", {"username": "admin"})
    admin_client.post(f"{MEMBERS}{admin_user.pk}/delete/", {"post": "yes"})
    assert Member.objects.filter(is_active=True, is_staff=True).count() == 2
