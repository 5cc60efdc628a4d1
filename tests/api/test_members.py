import base64

from moviesite.accounts.services import block
from moviesite.catalog.models import Film
from tests.api.conftest import Script, refusal
from tests.catalog.posters.images import plain


def put(script, path, **body):
    return script.put(f"/api/v1/me/{path}", body, "application/json")


def test_favourites_are_replaced_whole_or_not_at_all(script, visitor, film):
    other = Film.objects.create(title_en="Other")
    assert put(script, "favourites", films=[other.pk, float(film.pk), other.pk]).status_code == 200
    assert refusal(put(script, "favourites", films=[film.pk, 987654])) == (404, "not_found")
    assert refusal(put(script, "favourites", films=[film.pk] * 5)) == (422, "invalid", "films")
    assert refusal(put(script, "favourites", films=[True])) == (422, "invalid", "films.0")
    assert [one["id"] for one in visitor.read("members/mei")["favourites"]] == [other.pk, film.pk]


def test_a_picture_is_set_and_removed(mei, script, client):
    address = put(script, "avatar", image=base64.b64encode(plain()).decode()).json()["avatar"]
    assert client.get(address)["Content-Type"] == "image/webp"
    for bad in ("bm8gaW1hZ2U=", "花", "a"):
        assert refusal(put(script, "avatar", image=bad)) == (409, "conflict")
    assert refusal(Script(mei, read_only=True).delete("/api/v1/me/avatar")) == (403, "read_only")
    assert script.read("me")["avatar"] == address
    assert script.delete("/api/v1/me/avatar").status_code == 204
    assert script.read("me")["avatar"] is None


def test_a_block_hides_a_member(mei, omar, script):
    block(omar, mei)
    assert [one["username"] for one in script.items("members")] == ["mei"]
    assert refusal(script.get("/api/v1/members/omar")) == (404, "not_found")
