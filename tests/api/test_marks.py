import pytest
from django.utils import timezone

from moviesite.catalog.models import Film, MergedFilm
from tests.api.conftest import Script, refusal

WHOLE = {
    "status": "watched",
    "stars": 4.5,
    "viewings": ["2001-02-03", "2020-05-06"],
    "review": "<b>旗袍</b>",
    "spoiler": True,
    "tags": ["rain", "Noodles"],
    "private": True,
}


def parts(mark):
    return {name: mark[name] for name in WHOLE}


def test_a_mark_is_made_read_and_deleted(script, mei, film):
    address = f"/api/v1/marks/{film.pk}"

    assert [script.save(film, **WHOLE).status_code for _ in range(2)] == [201, 200]
    assert parts(script.get(address).json()) == WHOLE
    assert mei.marks.get().score == 9
    assert script.delete(address).status_code == 204
    assert refusal(script.get(address)) == refusal(script.delete(address)) == (404, "not_found")


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"status": "watched"},
        {"stars": 0.5},
        {"stars": None},
        {"viewings": []},
        {"review": "Again"},
        {"spoiler": False},
        {"tags": []},
        {"private": False},
    ],
    ids=str,
)
def test_changing_one_part_keeps_the_others(script, film, change):
    script.save(film, **WHOLE)

    assert parts(script.save(film, **change).json()) == parts(script.read(f"marks/{film.pk}")) == WHOLE | change


def test_a_wish_for_a_seen_film_keeps_all_of_its_mark(script, film):
    script.save(film, **WHOLE)

    wished = script.save(film, status="wish").json()

    assert (parts(wished), wished["wish"]) == (WHOLE, True)
    assert len(script.items("marks", status="wish")) == len(script.items("marks", status="watched")) == 1
    assert not script.save(film, wish=False).json()["wish"]


def test_stars_end_a_first_wish_and_log_no_viewing(script, film):
    script.save(film, status="wish")
    assert script.save(film, stars=None, tags=["a，b"], viewings=[]).json()["status"] == "wish"
    rated = script.save(film, stars=3).json()
    assert (rated["status"], rated["wish"], rated["viewings"], rated["tags"]) == ("watched", False, [], ["a", "b"])


def test_saying_watched_logs_today_once(script, film):
    for _ in range(2):
        assert script.save(film, status="watched").json()["viewings"] == [timezone.localdate().isoformat()]


def test_a_mark_has_many_reviews_and_shows_the_latest(script, omar, film):
    script.save(film, **WHOLE)
    address = f"/api/v1/marks/{film.pk}/reviews"

    second = script.post(address, {"text": "Again", "viewing": "2020-05-06"}, "application/json").json()
    assert refusal(script.post(address, {"text": "x", "viewing": "2020-05-07"}, "application/json"))[0] == 409
    mark = script.save(film, review="Once more").json()
    assert (mark["review"], mark["spoiler"], second["private"]) == ("Once more", False, True)
    assert [review["text"] for review in mark["reviews"]] == [WHOLE["review"], "Once more"]

    one = f"{address}/{second['id']}"
    assert script.patch(one, {"viewing": None}, "application/json").json() == second | {
        "text": "Once more",
        "viewing": None,
    }
    assert refusal(Script(omar).delete(one)) == (404, "not_found")
    assert script.delete(one).status_code == 204
    assert parts(script.read(f"marks/{film.pk}")) == WHOLE


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        *(({"stars": stars}, (422, "invalid", "stars")) for stars in (0, 4.3, 9, "4", True, float("nan"))),
        ({"score": 8}, (422, "invalid", "score")),
        ({"private": None}, (422, "invalid", "private")),
        ({"review": "a\0b"}, (422, "invalid", "review")),
        ({"review": "\ud800"}, (422, "invalid", "review")),
        ({"tags": ["x" * 61]}, (422, "invalid", "tags.0")),
        ({"viewings": [0]}, (422, "invalid", "viewings.0")),
        ({"stars": 4, "viewings": ["2999-01-01"]}, (409, "conflict", "viewings")),
        ({"tags": ["a,b"] * 30}, (409, "conflict", "tags")),
        ({"stars": 4, "status": "wish"}, (409, "conflict", "status")),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_refused_change_names_its_field_and_saves_nothing(script, mei, film, change, expected):
    assert refusal(script.save(film, **change)) == expected
    assert not mei.marks.exists()


def test_a_new_mark_takes_the_members_default_privacy(script, mei, film):
    mei.private_by_default = True
    mei.save()

    assert script.save(film, stars=4).json()["private"]


def test_a_private_mark_shows_to_nobody_else(script, omar, film):
    script.save(film, **WHOLE)
    other = Script(omar)

    assert other.items("marks") == other.items("films", tag="rain") == other.items("suggestions/people") == []
    assert other.read(f"films/{film.pk}")["site_score"] == {"mean": None, "count": 0}
    assert refusal(other.delete(f"/api/v1/marks/{film.pk}")) == (404, "not_found")
    assert len(script.items("films", tag="rain")) == 1


def test_marks_are_filtered_and_sorted(script, film):
    wished = Film.objects.create(title_en="2046", year=2004)
    script.save(film, **WHOLE)
    script.save(wished, status="wish")

    def listed(**query):
        return [mark["film"]["id"] for mark in script.items("marks", **query)]

    assert listed() == listed(order="highest")[::-1] == [wished.pk, film.pk]
    assert listed(status="wish") == [wished.pk]
    assert listed(stars=4.5) == listed(tag="noodles") == listed(private_only="true") == [film.pk]


def test_the_id_of_a_merged_film_keeps_working(script, mei, film):
    old = MergedFilm.objects.create(pk=987, title="Twin", film=film)

    assert script.save(old, stars=4).json()["film"]["id"] == script.read("films/987")["id"] == film.pk
    assert script.read("marks/987")["stars"] == 4
    assert script.items("predictions", film=987)[0]["film"]["id"] == film.pk
    assert script.delete("/api/v1/marks/987").status_code == 204
    assert not mei.marks.exists()
