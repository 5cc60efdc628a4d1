import datetime

import pytest
from django.core.cache import cache
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.models import AccessPolicy
from moviesite.pages import drafts
from moviesite.ratings.models import Report, Review
from moviesite.ratings.records import reviews_of, tags_of, viewings_of
from moviesite.ratings.services import change_tags, log_viewings, rate_film, set_privacy, wish_for
from moviesite.ratings.writing import add_review
from tests.conftest import PASSWORD
from tests.tabs import Tab

FIRST, SECOND, THIRD = (datetime.date(2020, 2, day) for day in (1, 2, 3))


@pytest.fixture
def open_form(mei_client, film):
    return lambda query="", client=mei_client: Tab(client, f"/films/{film.pk}/edit/{query}")


@pytest.fixture
def mark(mei, film):
    mark = log_viewings(mei, film, [FIRST])
    change_tags(mark, add=["rain", "cello"])
    add_review(mark, "One line\nand another")
    return mark


def texts(member):
    return [review.text for review in reviews_of(member.marks.get())]


def sign_in(client, name, address="/accounts/login/"):
    return Tab(client, address).save(login=name, password=PASSWORD)


def test_no_date_is_invented_and_a_wish_stays_a_wish(open_form, mei, film):
    tab = open_form()
    wish_for(mei, film)

    tab.save(review="Heard good things")

    mark = mei.marks.get()
    assert (mark.status, viewings_of(mark), texts(mei)) == ("wish", [], ["Heard good things"])


def test_an_untouched_form_marks_nothing(open_form, mei):
    open_form().save()

    assert not mei.marks.exists()


def test_an_older_tab_keeps_what_was_added_elsewhere(open_form, mei, film, mark):
    older = open_form()
    open_form().save(review="Better words", spoiler="on", viewings=[FIRST, SECOND], tags="rain, cello, noodles")
    open_form("?review=new").save(review="Second thoughts")
    rate_film(mei, film, score=8)

    older.save(viewings=[FIRST, THIRD], tags="cello, 1962")

    assert (viewings_of(mark), tags_of(mark)) == ([FIRST, SECOND, THIRD], ["cello", "noodles", "1962"])
    assert [(one.text, one.spoiler) for one in reviews_of(mark)] == [("Better words", True), ("Second thoughts", False)]
    assert mei.marks.get().score == 8


@pytest.mark.parametrize("private", [False, True])
def test_both_texts_of_a_review_edited_in_two_tabs_survive(open_form, mei, mark, private):
    Review.objects.update(private=private)
    one, other = open_form(), open_form()
    one.save(review="From one tab")

    for _ in range(2):
        response = other.save(review="From the other")

    assert texts(mei) == ["From one tab", "From the other"]
    assert {review.private for review in mei.reviews.all()} == {private}
    assertContains(other.client.get(response.url), "both texts are kept")


@pytest.mark.parametrize(("query", "count"), [("", 1), ("?review=new", 2)])
def test_a_double_submit_saves_once(open_form, mei, mark, query, count):
    tab = open_form(query)

    for _ in range(2):
        assert tab.save(review="Twice", viewings=[SECOND, THIRD], viewing="added").status_code == 302

    assert (mei.reviews.count(), viewings_of(mark)) == (count, [SECOND, THIRD])
    assert mei.reviews.get(text="Twice").viewing == THIRD


def test_dates_that_move_onto_each_other_all_survive_with_their_reviews(open_form, mei, film, mark):
    log_viewings(mei, film, [SECOND])
    Review.objects.update(viewing=FIRST)

    open_form().save(shown_viewings=[FIRST, SECOND], viewings=[SECOND, THIRD, ""], review="Edited too")

    assert viewings_of(mark) == [SECOND, THIRD]
    assert mei.reviews.values_list("text", "viewing").get() == ("Edited too", SECOND)


def test_emptying_a_review_or_a_date_deletes_nothing_and_says_how(open_form, mei, mei_client, mark):
    page = mei_client.get(open_form().save(review="", viewings=["", ""]).url)

    assert (texts(mei), viewings_of(mark)) == (["One line\nand another"], [FIRST])
    assertContains(page, "To delete it, use Delete")
    assertContains(page, "To remove it, use Remove")


@pytest.mark.parametrize("query", ["", "?review=new"])
def test_a_removed_review_does_not_come_back_and_the_text_stays_on_screen(open_form, mei, omar, mark, query):
    tab = open_form(query)
    Report.objects.create(reporter=omar, member=mei, subject="review", state="removed", text="Rude words")
    mei.reviews.all().delete()

    assertContains(tab.save(review="Rude words"), "Rude words</textarea>")
    assert not mei.reviews.exists()


@pytest.mark.parametrize(
    "fields",
    [{"viewings": "2999-01-01"}, {"viewings": "soon"}, {"tags": "x" * 61}, {"viewing": "added"}, {"viewing": FIRST}],
)
def test_a_bad_form_saves_nothing_and_keeps_the_text(open_form, mei, fields):
    page = open_form().save(review="Worth keeping", **fields)

    assertContains(page, "errorlist")
    assertContains(page, "Worth keeping")
    assert not mei.marks.exists()


def test_the_text_is_given_back_when_the_film_has_gone(open_form, film):
    tab = open_form()
    film.delete()

    assertContains(tab.save(review="Worth keeping"), "Worth keeping", status_code=404)


@pytest.mark.parametrize("opened_first", [False, True])
def test_a_lock_on_an_unmarked_film_holds_for_the_form(open_form, mei, mei_client, film, opened_first):
    older = open_form()
    mei_client.post(f"/films/{film.pk}/mark/", {"action": "lock"})
    newer = open_form()
    assert "private" in newer.fields

    (older if opened_first else newer).save(review="Mine")

    assert (mei.marks.get().private, mei.reviews.get().private) == (True, True)


@pytest.mark.parametrize("shown", [False, True])
def test_a_form_saves_in_private_if_either_it_or_the_mark_is_locked(open_form, mei, film, mark, shown):
    set_privacy(mei, film, private=shown)
    tab = open_form()
    set_privacy(mei, film, private=not shown)

    tab.save(review="Mine")

    assert (mei.marks.get().private, mei.reviews.get().private) == (True, True)


@pytest.mark.parametrize("marked", [False, True])
def test_unticking_the_box_makes_the_mark_public(open_form, mei, film, marked):
    mei.private_by_default = True
    mei.save()
    if marked:
        rate_film(mei, film, score=8)

    open_form().save(review="For all", private=None)

    assert (mei.marks.get().private, mei.reviews.get().private) == (False, False)


@pytest.mark.parametrize("visitors_may_read", [True, False])
def test_a_draft_waits_for_its_author_and_nobody_else(open_form, mei, omar, mei_client, visitors_may_read):
    policy = AccessPolicy.current()
    policy.visitors_may_read = visitors_may_read
    policy.save()
    tab = open_form()
    mei_client.logout()

    way_in = tab.save(review="Half a thought", private="on").url
    assertNotContains(mei_client.get(sign_in(mei_client, "omar", way_in).url), "Half a thought")
    assert tab.save(review="Half a thought", private="on").status_code == 302
    assert not Review.objects.exists()

    mei_client.logout()
    Tab(mei_client, sign_in(mei_client, "mei", way_in).url).save()
    assert mei.reviews.values_list("text", "private").get() == ("Half a thought", True)
    assert open_form("?review=new").fields["review"] == ""


def test_a_form_from_before_signing_in_again_comes_back_with_its_text(open_form, mei):
    browser = Client(enforce_csrf_checks=True)
    sign_in(browser, "mei")
    tab = open_form(client=browser)
    del browser.cookies["sessionid"]
    sign_in(browser, "mei")

    assertNotContains(tab.save(review="Forged", author=None), "Forged", status_code=403)
    again = tab.save(review="Half a thought")
    assert not mei.marks.exists()
    Tab(browser, tab.url, again).save()

    assert texts(mei) == ["Half a thought"]


def test_stored_drafts_need_the_authors_form_are_bounded_and_go_with_the_account(open_form, mei, mei_client):
    tab, key = open_form(), drafts.cache_key(mei)
    mei_client.logout()

    tab.save(review="Text", author="made:up")
    assert tab.save(review="x" * drafts.MAX_DRAFT_LENGTH).status_code == 413
    assert cache.get(key) is None
    for review_id in range(1, drafts.MAX_DRAFTS + 2):
        tab.save(review="Text", review_id=review_id)
    assert len(cache.get(key)) == drafts.MAX_DRAFTS

    mei.delete()
    tab.save(review="Text")
    assert cache.get(key) is None
