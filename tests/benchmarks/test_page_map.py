import pytest

from benchmarks.busy_screenings import add_screenings
from benchmarks.page_map import PageMap
from moviesite.ratings import lists
from moviesite.ratings.models import Mark


@pytest.fixture
def page_map(club):
    for member in club.crime_fans:
        member.username = f"member{member.pk}"
        member.save()
        lists.create_list(member, "Heists", film=club.crime[0])
    for mark in Mark.objects.all():
        mark.reviews.create(member_id=mark.member_id, film_id=mark.film_id, text="Fine")
    add_screenings()
    return PageMap()


def test_the_page_benchmark_leaves_out_no_page_api_route_or_admin_list(page_map):
    assert page_map.left_out() == []


def test_a_route_that_is_not_timed_is_named(page_map, monkeypatch):
    for part in "marking", "admin_requests":
        monkeypatch.setattr(page_map, part, lambda *arguments: [])
    assert {"mark", "DELETE /api/v1/marks/{film_id}", "admin:ratings_mark_changelist"} <= set(page_map.left_out())
