import re

import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.catalog.models import Film
from moviesite.ratings.services import rate_film
from moviesite.ratings.writing import add_review
from moviesite.web.admin_tools import CappedCountPaginator
from tests.ratings.crowd import rated_film


def test_an_admin_adds_edits_and_deletes_a_mark(admin_client, mei, film):
    fields = {"member": mei.pk, "film": film.pk, "status": "watched", "score": 7, "marked_on": "2020-02-02"}
    admin_client.post("/admin/ratings/mark/add/", fields)
    mark = mei.marks.get()
    assert mark.moment == 1_580_601_600

    admin_client.post(f"/admin/ratings/mark/{mark.pk}/change/", fields | {"score": 9})
    assert film.site_score.mean == 9

    admin_client.post("/admin/ratings/mark/", {"action": "delete_selected", "_selected_action": mark.pk, "post": "yes"})
    mei.change_counter.refresh_from_db()
    assert (mei.marks.count(), mei.change_counter.changes) == (0, 3)


def test_an_admin_deletes_a_public_review_and_never_sees_a_private_one(admin_client, mei, omar, film):
    public = add_review(rate_film(mei, film, score=8), "He never tells her")
    private = add_review(rate_film(omar, film, score=2, private=True), "Too slow")

    assertNotContains(admin_client.get("/admin/ratings/review/"), "Too slow")
    for review in (public, private):
        admin_client.post(f"/admin/ratings/review/{review.pk}/delete/", {"post": "yes"})

    assert (list(film.reviews.all()), mei.marks.get().score) == ([private], 8)


def test_a_rated_wish_is_refused(admin_client, mei, film):
    fields = {"member": mei.pk, "film": film.pk, "status": "wish", "score": 7}
    assertContains(admin_client.post("/admin/ratings/mark/add/", fields), "Only a watched film can have a rating")


def test_marks_are_found_by_member_or_film_but_never_private_ones(admin_client, mei, omar, film):
    rate_film(mei, film, score=8)
    hidden = rate_film(omar, film, score=2, private=True)
    for query in ("", "MEI", "花样"):
        response = admin_client.get("/admin/ratings/mark/", {"q": query})
        assertContains(response, ">mei<")
        assertNotContains(response, "omar")
    assert admin_client.get(f"/admin/ratings/mark/{hidden.pk}/change/").status_code == 302


def errors_on_adding(admin_client, member, film):
    response = admin_client.post("/admin/ratings/mark/add/", {"member": member.pk, "film": film.pk, "status": "wish"})
    return response.context["adminform"].form.errors


def test_adding_a_mark_does_not_tell_which_film_a_member_marked_privately(admin_client, mei, omar, film):
    rate_film(mei, film, score=2, private=True)
    omar.private_by_default = True
    omar.save()
    unmarked = Film.objects.create(title_en="Nobody Has Seen This")

    refusals = [errors_on_adding(admin_client, member, one) for member in (mei, omar) for one in (film, unmarked)]

    assert refusals == [{"member": ["This member uses private marks, so only they can add a mark."]}] * 4
    assert (mei.marks.get().score, omar.marks.count()) == (2, 0)


def test_a_second_mark_beside_a_public_one_is_refused(admin_client, mei, film):
    rate_film(mei, film, score=8)
    assert "already exists" in errors_on_adding(admin_client, mei, film)["__all__"][0]


def test_a_public_mark_can_be_edited_but_not_moved_onto_a_private_one(admin_client, mei, film):
    rate_film(mei, film, score=2, private=True)
    mark = rate_film(mei, Film.objects.create(title_en="Seen in Public"), score=8)

    admin_client.post(f"/admin/ratings/mark/{mark.pk}/change/", {"film": film.pk, "status": "watched", "score": 9})

    assert dict(mei.marks.values_list("film", "score")) == {film.pk: 2, mark.film_id: 9}


@pytest.mark.parametrize("page", ["catalog/film", "accounts/member"])
@pytest.mark.parametrize("lookup", ["marks", "marks__id__gte", "marks__isnull"])
def test_films_and_members_cannot_be_filtered_by_their_marks(admin_client, mei, film, page, lookup):
    hidden = rate_film(mei, film, score=2, private=True)
    assert admin_client.get(f"/admin/{page}/", {lookup: hidden.pk}).status_code == 400


def test_films_and_members_can_be_filtered_by_their_own_fields(admin_client, mei, film):
    genre = film.genres.create(name_en="Romance")
    assertContains(admin_client.get("/admin/catalog/film/", {"genres__id__exact": genre.pk}), film.title_en)
    assertContains(admin_client.get("/admin/accounts/member/", {"is_staff__exact": 0}), ">mei<")


def test_a_long_list_is_counted_only_some_way_past_the_page_shown(admin_client, monkeypatch):
    monkeypatch.setattr(CappedCountPaginator, "counted", 60)
    rated_film("Seen by many", [8] * 130)

    def counted(page):
        response = admin_client.get(reverse("admin:ratings_mark_changelist"), {"p": page})
        return re.search(r"(\S+) marks\n", response.text)[1], len(response.context["cl"].result_list)

    assert [counted(page) for page in (1, 2, 3)] == [("60+", 50), ("110+", 50), ("130", 30)]
