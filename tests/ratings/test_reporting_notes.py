import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains

from moviesite.accounts.models import Member
from moviesite.ratings.lists import add_film, create_list
from moviesite.ratings.models import Report
from moviesite.ratings.moderation import file_report, remove_content


@pytest.fixture
def film_list(mei, omar, film):
    made = create_list(mei, "Spring", description="For the term")
    add_film(made, film, note="Buy watches", by=omar)
    return made


def test_a_report_of_a_list_holds_only_its_owners_words(mei, film_list):
    reader = Member.objects.create_user("reader")
    assert file_report(Report(reporter=reader, member=mei, film_list=film_list, reason="spam")).text == "For the term"


def test_a_note_is_reported_against_its_author_and_removed_alone(mei_client, omar, film_list):
    url = reverse("report", args=["omar"], query={"note": film_list.entries.get().pk})
    assertContains(mei_client.get(film_list.get_absolute_url()), url)
    assertContains(mei_client.get(url), "Buy watches")

    for _ in range(2):
        mei_client.post(url, {"reason": "spam"})

    assert Report.objects.values_list("member", "subject", "text").get() == (omar.pk, "note", "Buy watches")
    assert remove_content(Report.objects.all()) == 1
    assert film_list.entries.get().note == ""
