import pytest

from moviesite.conversation.replies import add_reply
from moviesite.ratings.lists import change_list, create_list
from tests.api.conftest import Script, refusal

JSON = "application/json"


@pytest.fixture
def film_list(omar):
    return create_list(omar, "Rainy films")


@pytest.fixture
def about(film_list):
    return {"subject": "list", "subject_id": film_list.pk}


def test_a_reply_is_written_read_changed_and_deleted(script, visitor, omar, film_list, about):
    theirs = add_reply(omar, film_list, "Well?")
    written = script.post("/api/v1/replies", about | {"text": "Frist", "answering": theirs.pk}, JSON)
    assert written.status_code == 201
    own = f"/api/v1/replies/{written.json()['id']}"

    assert script.patch(own, {"text": "**First**"}, JSON).json()["edited"]
    shown = visitor.items("replies", **about)
    assert [(one["member"]["username"], one["parent"]) for one in shown] == [("omar", None), ("mei", theirs.pk)]
    assert "<strong>First</strong>" in shown[1]["html"]
    assert refusal(script.patch(own, {"text": " "}, JSON)) == (409, "conflict")
    assert refusal(script.delete(f"/api/v1/replies/{theirs.pk}")) == (404, "not_found")
    assert script.delete(own).status_code == 204
    assert film_list.replies.get() == theirs


def test_a_private_subject_is_not_found(script, film_list, about):
    change_list(film_list, private=True)
    assert refusal(script.get("/api/v1/replies", about)) == (404, "not_found")
    assert refusal(script.post("/api/v1/replies", about | {"text": "Hello"}, JSON)) == (404, "not_found")


def test_notifications_are_listed_and_marked_read_by_their_member_only(script, omar, film_list, about):
    older, newer = (add_reply(omar, film_list, f"@mei ||{text}||") for text in ("one", "two"))
    first, second = script.items("notifications")
    assert (first["reply"], first["about"], first["detail"]) == (newer.pk, about, "@mei [Spoiler]")
    assert second["url"].endswith(older.get_absolute_url())

    Script(omar).post("/api/v1/notifications/read", {"ids": [second["id"]]}, JSON)
    script.post("/api/v1/notifications/read", {"ids": [first["id"]]}, JSON)
    assert script.read("notifications")["unread"] == 1
    script.post("/api/v1/notifications/read", {}, JSON)
    assert script.read("notifications")["unread"] == 0


def test_switches_change_one_at_a_time(script):
    script.patch("/api/v1/notifications/settings", {"vote": False}, JSON)
    assert refusal(script.patch("/api/v1/notifications/settings", {"digest": True}, JSON)) == (409, "conflict")
    assert [name for name, is_on in script.read("notifications/settings").items() if not is_on] == ["vote", "digest"]
