from django.db import connection
from django.test.utils import CaptureQueriesContext

from moviesite.catalog.models import Film
from moviesite.ratings import lists
from tests.api.conftest import Script, refusal


def send(script, method, path, **body):
    return getattr(script, method)(f"/api/v1/{path}", body, "application/json")


def test_two_members_edit_one_list(script, omar, visitor, film):
    editor, heat = Script(omar), Film.objects.create(title_en="Heat")
    path = f"lists/{send(script, 'post', 'lists', name='Season').json()['id']}"
    assert send(script, "patch", f"{path}/films/{film.pk}", note="Hers").status_code == 201
    assert refusal(send(editor, "patch", f"{path}/films/{heat.pk}")) == (404, "not_found")

    assert send(script, "put", f"{path}/editors/omar").json()["editors"][0]["username"] == "omar"
    assert [one["name"] for one in editor.items("lists", only="editable")] == ["Season"]
    assert send(editor, "patch", f"{path}/films/{heat.pk}", note="First").status_code == 201
    assert send(editor, "patch", f"{path}/films/{heat.pk}", note="His", position=1).status_code == 200
    assert refusal(send(editor, "patch", f"{path}/films/{film.pk}", note="No", position=1)) == (409, "conflict")
    assert refusal(send(editor, "delete", f"{path}/films/{film.pk}")) == (409, "conflict")
    assert refusal(send(editor, "patch", path, name="Mine")) == (404, "not_found")
    assert refusal(send(editor, "delete", f"{path}/editors/mei")) == (404, "not_found")
    assert refusal(send(script, "delete", path)) == (409, "conflict")
    films = [(one["position"], one["note"], one["added_by"]["username"]) for one in visitor.items(f"{path}/films")]
    assert films == [(1, "His", "omar"), (2, "Hers", "mei")]

    assert send(editor, "delete", f"{path}/editors/omar").status_code == 204
    assert editor.read(path)["may_edit"] is False
    assert send(script, "delete", f"{path}/films/{heat.pk}").status_code == 204
    assert send(script, "delete", path).status_code == 204
    assert script.items("lists") == []


def test_a_private_list_exists_only_for_its_owner(mei, script, omar, visitor):
    mei.private_by_default = True
    mei.save()
    path = f"lists/{send(script, 'post', 'lists', name='Hushed').json()['id']}"
    assert [one["private"] for one in script.items("lists", member="mei")] == [True]
    for other in (Script(omar), visitor):
        assert other.items("lists") == []
        assert {other.get(f"/api/v1/{one}").status_code for one in (path, f"{path}/films")} == {404}
    assert refusal(send(script, "patch", path, everyone_edits=True)) == (409, "conflict")
    assert send(script, "patch", path, everyone_edits=True, private=False).json()["everyone_edits"]


def test_more_rows_cost_no_more_queries(mei, omar, visitor):
    film_list = lists.create_list(mei, "Season")

    def cost_after_adding(count):
        for number in range(count):
            film = Film.objects.create(title_en=f"Film {number}")
            lists.add_film(film_list, film, by=omar)
            lists.create_list(omar, "Another", film=film)
        with CaptureQueriesContext(connection) as queries:
            assert visitor.items("lists")
            assert visitor.items(f"lists/{film_list.pk}/films")
        return len(queries)

    assert cost_after_adding(1) == cost_after_adding(4)
