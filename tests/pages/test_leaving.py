import pytest
from django.db import connection

from moviesite.accounts import deletion
from moviesite.accounts.models import Member
from moviesite.conversation.models import Reply
from moviesite.conversation.replies import add_reply
from moviesite.core.errors import InputError
from moviesite.pages import leaving
from moviesite.ratings import lists
from moviesite.ratings.models import FilmList, FilmScore, Mark
from moviesite.ratings.services import rate_film
from moviesite.ratings.writing import add_review
from tests.conftest import add_films


@pytest.fixture
def large_account(mei, omar, monkeypatch):
    monkeypatch.setattr(leaving, "ROWS_LEFT", 1)
    monkeypatch.setattr(leaving, "ROWS_PER_BATCH", 2)
    for film in add_films("Heist", "Crime", 1990, first_id=100, count=4):
        rate_film(omar, film, score=4)
        review = add_review(rate_film(mei, film, score=10), "Fine")
        for subject in (review, lists.create_list(mei, film.title, film=film)):
            add_reply(omar, subject, "No")
            add_reply(mei, subject, "Yes")
    shared = lists.create_list(mei, "Ours")
    lists.change_list(shared, everyone_edits=True)
    lists.add_film(shared, film, by=omar)
    return mei


def test_a_large_account_goes_in_batches_and_leaves_only_others_work(large_account, omar, monkeypatch):
    whole, left = leaving.delete_own_account, []

    def delete_the_rest(member):
        left.append(member.marks.count())
        whole(member)

    monkeypatch.setattr(leaving, "delete_own_account", delete_the_rest)
    leaving.leave(large_account)
    assert left == [1]
    assert list(Member.objects.all()) == [omar]
    assert not Reply.objects.exists()
    assert list(FilmList.objects.values_list("name", "member")) == [("Ours", omar.pk)]
    assert list(FilmScore.objects.values_list("count", "mean")) == [(1, 4)] * 4


@pytest.mark.parametrize("from_list", [False, True])
def test_an_admin_deletes_a_large_account_in_batches_too(large_account, admin_client, monkeypatch, from_list):
    whole, depth, seen = deletion.delete_rows, len(connection.atomic_blocks), []

    def delete_the_rest(members):
        seen.append((large_account.marks.count(), len(connection.atomic_blocks)))
        return whole(members)

    monkeypatch.setattr(deletion, "delete_rows", delete_the_rest)
    chosen = {"action": "delete_selected", "_selected_action": large_account.pk} if from_list else {}
    page = "" if from_list else f"{large_account.pk}/delete/"
    admin_client.post(f"/admin/accounts/member/{page}", {"post": "yes", **chosen})
    assert seen == [(1, depth)]
    assert not Member.objects.filter(pk=large_account.pk).exists()
    assert list(FilmScore.objects.values_list("count", "mean")) == [(1, 4)] * 4


def test_the_last_admin_loses_nothing_by_trying(large_account):
    large_account.is_staff = large_account.is_superuser = True
    large_account.save()
    with pytest.raises(InputError, match="last admin"):
        leaving.leave(large_account)
    assert Mark.objects.filter(member=large_account).count() == 4
