import pytest
from django.core.management import CommandError
from django.db import IntegrityError, connection
from django.db.migrations.executor import MigrationExecutor
from pytest_django.asserts import assertContains

from moviesite.accounts.models import Member
from moviesite.accounts.services import Directory
from tests.accounts.test_signing_in import NEW_PASSWORD, signs_in
from tests.conftest import PASSWORD, signed_in
from tests.tabs import Tab


@pytest.fixture(params=[("alice", "ａｌｉｃｅ"), ("ärger", "Ärger"), ("ＢＯＢ", "bob"), ("straße", "STRASSE")])
def look_alike(request, db):
    taken, look_alike = request.param
    Member.objects.create_user(taken)
    return look_alike


def test_a_look_alike_name_is_refused_wherever_a_name_is_chosen(look_alike, client, admin_client, mei, run):
    fields = {"username": look_alike} | NEW_PASSWORD
    assertContains(client.post("/accounts/signup/", fields), "That username is taken.", count=1)
    assertContains(admin_client.post("/admin/accounts/member/add/", fields), "That username is taken.", count=1)
    renamed = Tab(admin_client, f"/admin/accounts/member/{mei.pk}/change/").save(username=look_alike)
    assertContains(renamed, "That username is taken.", count=1)
    with pytest.raises(CommandError, match="is taken"):
        run("createsuperuser", "--noinput", "--username", look_alike, "--email", "")


def test_the_database_refuses_one_too(look_alike):
    with pytest.raises(IntegrityError):
        Member.objects.bulk_create([Member(username=look_alike)])


def test_in_an_operators_table_a_look_alike_is_the_same_member(look_alike):
    assert Directory().add_missing([look_alike], Member.Origin.IMPORTED) == 0
    assert Directory().get(look_alike) == Member.objects.get().pk


def test_a_new_name_frees_the_old_one(mei):
    mei.username = "Lin"
    mei.save(update_fields=["username"])
    assert (Member.objects.named_like("mei").count(), Member.objects.named_like("ｌｉｎ").count()) == (0, 1)


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\u2028", "\x85"])
def test_a_display_name_holds_no_line_break(mei_client, line_break):
    assertContains(mei_client.post("/settings/", {"display_name": f"Mei{line_break}Lin"}), "on one line")
    Directory().add_missing([f"Mei{line_break}Lin"], Member.Origin.IMPORTED)
    assert Member.objects.get(username="Mei_Lin").display_name == "Mei Lin"


def test_look_alikes_from_before_the_rule_keep_their_accounts(transactional_db, mei):
    executor, step = MigrationExecutor(connection), ("accounts", "0004_look_alike_names")
    # Today's tables without this one step. SQLite rebuilds a table from the state, and would lose later columns.
    migration, before = executor.loader.graph.nodes[step], executor.loader.project_state()
    before.remove_constraint("accounts", "member", "no_look_alike_names")
    for field in ("username_key", "namesake_number"):
        before.remove_field("accounts", "member", field)
    executor.unapply_migration(before.clone(), migration)
    try:
        old_members = before.apps.get_model("accounts", "Member").objects
        twin = old_members.create(username="ｍｅｉ", display_name="Two\nlines", password=mei.password)
    finally:
        executor.apply_migration(before, migration)

    admin = signed_in(Member.objects.create_superuser("admin"))
    assert Tab(admin, f"/admin/accounts/member/{twin.pk}/change/").save(bio="Edited").status_code == 302
    assert Member.objects.values_list("username", "display_name").get(bio="Edited") == ("ｍｅｉ", "Two lines")
    assert signs_in("mei", PASSWORD)
    assert signs_in("ｍｅｉ", PASSWORD)
    assert [Directory().get(name) for name in ("mei", "MEI", "ｍｅｉ")] == [mei.pk, mei.pk, twin.pk]
