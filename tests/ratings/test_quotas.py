import datetime

import pytest

from moviesite.accounts import services as accounts
from moviesite.accounts.models import Member
from moviesite.conversation import replies
from moviesite.core.errors import InputError
from moviesite.imports.members.importing import import_now
from moviesite.imports.models import Outcome
from moviesite.ratings import lists, quotas, services, writing
from moviesite.ratings.deleted_lists import delete_list, restore_list
from moviesite.ratings.undo import undo, undoable
from tests.conftest import add_films, signed_in


@pytest.fixture
def films(db):
    return add_films("Heist", "Crime", 1990, first_id=100, count=3)


def review(member, film, text):
    return writing.add_review(services.mark_watched(member, film), text)


ADDING = {
    "MARKS": lambda member, film: services.wish_for(member, film),
    "VIEWINGS": lambda member, film: services.log_viewings(member, film, [datetime.date(2020, 1, 1)]),
    "TAGS": lambda member, film: services.change_tags(services.mark_watched(member, film), add=["rain"]),
    "REVIEWS": lambda member, film: review(member, film, "Fine"),
    "REVIEW_TEXT": lambda member, film: review(member, film, "好"),
    "ENTRIES": lambda member, film: lists.create_list(member, film.title, film=film),
    "NOTE_TEXT": lambda member, film: lists.set_note(lists.create_list(member, film.title, film=film), film, "好"),
}


@pytest.mark.parametrize("name", ADDING)
def test_each_quota_is_one_members_own(mei, omar, films, monkeypatch, name):
    monkeypatch.setattr(getattr(quotas, name), "most", 2)
    for member, film in ((mei, films[0]), (omar, films[0]), (mei, films[1])):
        ADDING[name](member, film)
    with pytest.raises(InputError, match="up to 2 "):
        ADDING[name](mei, films[2])


def test_whoever_is_over_a_quota_can_still_change_and_shorten(mei, film, monkeypatch):
    written = review(mei, film, "Slow, then not")
    services.change_tags(written.mark, add=["rain", "red"])
    for name in ADDING:
        monkeypatch.setattr(getattr(quotas, name), "most", 0)
    mark = services.rate_film(mei, film, score=9)
    services.change_tags(mark, add=["blue"], remove=["red"])
    writing.edit_review(mark, written, text="Slow")
    with pytest.raises(InputError, match="characters in all"):
        writing.edit_review(mark, written, text="Slower")
    assert (mei.reviews.get().text, mark.tags.count()) == ("Slow", 2)


def test_whoever_is_over_a_quota_can_undo_the_removal_of_a_mark(mei, film, monkeypatch):
    review(mei, film, "Worth keeping")
    for name in ADDING:
        monkeypatch.setattr(getattr(quotas, name), "most", 0)
    with undoable(mei, film) as step:
        services.remove_mark(mei, film)
    undo(mei, step.pk)
    assert mei.marks.get().reviews.get().text == "Worth keeping"


def test_the_form_keeps_a_review_that_there_is_no_room_for(mei, film, monkeypatch):
    monkeypatch.setattr(quotas.REVIEWS, "most", 0)
    page = signed_in(mei).post(f"/films/{film.pk}/edit/", {"review": "Worth keeping"}).text
    assert "You can keep up to 0 reviews." in page
    assert "Worth keeping" in page


def test_a_deleted_list_comes_back_only_if_there_is_room(mei, films, monkeypatch):
    monkeypatch.setattr(quotas.ENTRIES, "most", 1)
    copy = delete_list(lists.create_list(mei, "First", film=films[0]))
    lists.create_list(mei, "Second", film=films[1])
    with pytest.raises(InputError, match="in lists in all"):
        restore_list(mei, copy)


def test_an_import_names_the_rows_that_there_is_no_room_for(mei, films, monkeypatch, tmp_path):
    monkeypatch.setattr(quotas.MARKS, "most", 2)
    services.wish_for(mei, films[2])
    rows = "".join(f"tt{100 + number:07d},8,2020-01-01,{film.title},{film.year}\n" for number, film in enumerate(films))
    (file := tmp_path / "ratings.csv").write_text(f"Const,Your Rating,Date Rated,Title,Year\n{rows}")
    job = import_now(mei, file)
    assert set(mei.marks.rated().values_list("film", flat=True)) == {films[0].pk, films[2].pk}
    assert job.rows.get(outcome=Outcome.FAILED).reason == "You can mark up to 2 films."


def test_follows_and_replies_have_a_limit(mei, omar, monkeypatch):
    monkeypatch.setattr(accounts, "MAX_FOLLOWS", 1)
    monkeypatch.setattr(replies, "MAX_REPLIES", 1)
    film_list = lists.create_list(omar, "Heists")
    for _twice in range(2):
        accounts.follow(mei, omar)
        replies.add_reply(mei, film_list, "Yes")
    with pytest.raises(InputError, match="up to 1 members"):
        accounts.follow(mei, Member.objects.create_user("lin"))
    with pytest.raises(InputError, match="up to 1 replies"):
        replies.add_reply(mei, film_list, "No")


def test_the_admin_is_told_that_a_member_has_no_room_for_a_mark(mei, film, admin_client, monkeypatch):
    monkeypatch.setattr(quotas.MARKS, "most", 0)
    page = admin_client.post("/admin/ratings/mark/add/", {"member": mei.pk, "film": film.pk, "status": "watched"})
    assert page.context["adminform"].form.errors == {"member": [quotas.MARKS.refusal % {"most": 0}]}
    assert not mei.marks.exists()
