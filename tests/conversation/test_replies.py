import datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.deletion import delete_own_account
from moviesite.accounts.models import AccessPolicy, Member
from moviesite.accounts.services import block, follow
from moviesite.catalog.models import Film
from moviesite.conversation import replies
from moviesite.conversation.models import Notification, Reply, kind_of
from moviesite.conversation.replies import add_reply, forget_orphans
from moviesite.core.errors import InputError
from moviesite.exports.records import everything
from moviesite.merging.films import merge_films
from moviesite.pages import conversation
from moviesite.pages.drafts import author_token
from moviesite.ratings import moderation
from moviesite.ratings.deleted_lists import delete_list, restore_list
from moviesite.ratings.lists import change_list
from moviesite.ratings.models import Report, Review
from moviesite.ratings.services import rate_film, remove_mark, set_privacy
from moviesite.ratings.undo import undo, undoable
from moviesite.ratings.writing import remove_review
from tests.conftest import signed_in
from tests.conversation.conftest import told


def reply_url(subject):
    return reverse(f"reply_to_{kind_of(subject)}", args=[subject.pk])


def texts_for(viewer):
    return list(Reply.objects.visible_to(viewer).in_reading_order().values_list("text", flat=True))


def test_a_form_sent_twice_makes_one_reply_and_leads_to_it(omar_client, subject):
    first, second = (omar_client.post(reply_url(subject), {"text": "Quite so\r\nindeed"}) for _ in range(2))

    reply = subject.replies.get()
    assert reply.text == "Quite so\nindeed"
    assert first.url == second.url == f"{subject.get_absolute_url()}#reply-{reply.pk}"
    assertContains(omar_client.get(first.url), "Quite so<br>")


def test_a_visitor_reads_no_reply_on_a_screening(client, omar, screening, admin_client):
    reply = add_reply(omar, screening, "Ring at number 12")

    assertNotContains(client.get(screening.get_absolute_url()), "number 12")
    assert client.get(reply.get_absolute_url()).url.startswith("/accounts/login/")
    assert client.get("/api/v1/replies", {"subject": "screening", "subject_id": screening.pk}).status_code == 404
    assertContains(admin_client.get(reverse("admin:conversation_reply_changelist")), "number 12")


def test_threads_are_one_level_deep_and_outlast_their_first_reply(mei, omar, omar_client, review):
    first, _second = add_reply(omar, review, "First"), add_reply(mei, review, "Second")
    answer = add_reply(mei, review, "Answer", answering=first)
    omar_client.post(f"{reply_url(review)}?to={answer.pk}", {"text": "Again"})
    assert texts_for(mei) == ["First", "Answer", "Again", "Second"]
    assert Reply.objects.get(text="Again").parent_id == first.pk

    page = omar_client.post(reverse("delete_reply", args=[first.pk]), follow=True)

    assert texts_for(mei) == ["Answer", "Again", "Second"]
    assertContains(page, "began this thread is no longer here", count=1)


def test_only_its_author_edits_or_deletes_a_reply(omar, omar_client, mei_client, review):
    reply = add_reply(omar, review, "Frist")
    for name in ("edit_reply", "delete_reply"):
        assert mei_client.post(reverse(name, args=[reply.pk]), {"text": "Mine"}).status_code == 404

    page = omar_client.post(reverse("edit_reply", args=[reply.pk]), {"text": "First"}, follow=True)

    assert texts_for(omar) == ["First"]
    assertContains(page, "edited")


@pytest.mark.parametrize(
    ("text", "why"),
    [("x" * 2001, "up to 2000 characters"), ("|| ||", "Write something"), ("@mei @omar @小明", "up to 2 members")],
)
def test_a_refused_reply_says_why_and_keeps_the_text(omar_client, ming, review, monkeypatch, text, why):
    monkeypatch.setattr(replies, "MAX_MENTIONS", 2)
    page = omar_client.post(reply_url(review), {"text": text})

    assertContains(page, why)
    assertContains(page, f"{text}</textarea>")
    assert not Reply.objects.exists()
    assert not Notification.objects.exists()


def test_replies_an_hour_are_limited(omar, review, monkeypatch):
    monkeypatch.setattr(replies, "REPLIES_AN_HOUR", 1)
    add_reply(omar, review, "One")
    with pytest.raises(InputError, match="in an hour"):
        add_reply(omar, review, "Two")


def test_text_is_kept_if_the_subject_has_gone(mei, omar_client, review):
    set_privacy(mei, review.film, private=True)
    assertContains(omar_client.post(reply_url(review), {"text": "Long thoughts"}), "Long thoughts", status_code=404)
    assert not Reply.objects.exists()


def test_text_sent_while_signed_out_waits_for_its_author(client, omar, omar_client, mei_client, review):
    AccessPolicy(pk=1, visitors_may_read=False).save()
    response = client.post(reply_url(review), {"text": "Long thoughts", "author": author_token(omar)})

    assert response.url == f"/accounts/login/?next={reply_url(review)}"
    assertContains(omar_client.get(reply_url(review)), "Long thoughts")
    assertNotContains(mei_client.get(reply_url(review)), "Long thoughts")
    assert not Reply.objects.exists()


def test_a_link_to_a_reply_finds_its_page_which_repeats_the_start_of_its_thread(client, omar, review, monkeypatch):
    monkeypatch.setattr(conversation, "REPLIES_PER_PAGE", 2)
    first = add_reply(omar, review, "Opening")
    *_, last = [add_reply(omar, review, f"Answer {number}", answering=first) for number in range(2)]

    page = client.get(last.get_absolute_url(), follow=True)

    assert page.redirect_chain == [(f"{review.get_absolute_url()}?replies=2#reply-{last.pk}", 302)]
    assert [text in page.text for text in ("Opening", "Answer 0", "Answer 1")] == [True, False, True]


def test_wherever_a_review_is_listed_it_counts_the_replies_that_the_reader_may_see(mei, omar, ming, review):
    for member in (mei, omar, ming):
        add_reply(member, review, "Yes")
    block(ming, omar)
    follow(omar, mei)
    client = signed_in(omar)
    pages = [reverse(name, args=[review.film_id]) for name in ("film", "reviews")]
    pages += [reverse(name, args=["mei"]) for name in ("member_reviews", "watched")]

    for address in [*pages, reverse("feed")]:
        assertContains(client.get(address), f'href="{review.get_absolute_url()}">2 replies<')


def test_more_replies_cost_no_more_queries(mei_client, review, film_list, screening, django_assert_num_queries):
    pages = [review.get_absolute_url(), reverse("notifications")]

    def add_replies(numbers):
        for number in numbers:
            member = Member.objects.create_user(f"member{number}")
            for subject in (review, film_list, screening):
                add_reply(member, subject, "Worth it, @mei")

    add_replies([0])
    with CaptureQueriesContext(connection) as few:
        list(map(mei_client.get, pages))
    count = len(few)
    add_replies(range(1, 5))
    with django_assert_num_queries(count):
        responses = list(map(mei_client.get, pages))
    assert [response.text.count("Worth it") for response in responses] == [5, 15]


def test_a_block_hides_replies_both_ways_and_stops_new_ones(mei, omar, ming, subject):
    add_reply(omar, subject, "Omar's")
    add_reply(ming, subject, "Ming's")
    block(omar, ming)
    assert (texts_for(omar), texts_for(ming), len(texts_for(mei))) == (["Omar's"], ["Ming's"], 2)

    block(mei, omar)

    assert (texts_for(omar), texts_for(mei), len(told(mei))) == ([], ["Ming's"], 1)
    with pytest.raises(InputError):
        add_reply(omar, subject, "More")


def test_a_deactivated_members_replies_are_hidden(mei, omar, subject):
    add_reply(omar, subject, "Spam")
    Member.objects.filter(pk=omar.pk).update(is_active=False)
    assert texts_for(mei) == told(mei) == []


def test_turning_private_hides_replies_and_notifications_from_all_but_the_owner(
    mei, omar, ming, review, film_list, admin_client
):
    written = [add_reply(omar, subject, "Look, @小明") for subject in (review, film_list)]
    assert len(told(ming)) == 2

    set_privacy(mei, review.film, private=True)
    change_list(film_list, private=True)

    assert texts_for(omar) == texts_for(ming) == told(ming) == []
    assert len(texts_for(mei)) == 2
    assert {signed_in(ming).get(reply.get_absolute_url()).status_code for reply in written} == {404}
    assertNotContains(admin_client.get(reverse("admin:conversation_reply_changelist")), "Look,")
    assert [(one["text"], one["about"]) for one in everything(omar)["replies"]] == [("Look, @小明", None)] * 2


def test_the_export_has_a_members_own_replies_only(mei, omar, review):
    add_reply(omar, review, "Mine")
    add_reply(mei, review, "Hers")
    [record] = everything(omar)["replies"]
    assert (record["text"], record["about"]) == ("Mine", "mei’s review of In the Mood for Love")


@pytest.mark.parametrize("whole_mark", [False, True])
def test_undo_brings_a_review_back_with_its_replies(mei, omar, review, whole_mark):
    add_reply(omar, review, "Yes")
    with undoable(mei, review.film) as step:
        remove_mark(mei, review.film) if whole_mark else remove_review(review.mark, review)
    forget_orphans()
    assert texts_for(mei) == told(mei) == []

    undo(mei, step.pk)

    assert (texts_for(mei), len(told(mei))) == (["Yes"], 1)


def test_undo_brings_a_list_back_with_its_replies_and_the_rest_are_pruned(mei, omar, review, film_list):
    add_reply(omar, film_list, "On the list")
    add_reply(omar, review, "On the review")
    remove_review(review.mark, review)
    restore_list(mei, delete_list(film_list))
    assert [one["about"] for one in everything(omar)["replies"]] == ["the list “Rainy films”", None]

    for reply in Reply.objects.all():
        Reply.objects.filter(pk=reply.pk).update(orphaned=reply.orphaned - datetime.timedelta(days=2))
    forget_orphans()

    assert [Reply.objects.get().text] == texts_for(omar) == ["On the list"]


def test_a_merge_keeps_replies_and_a_films_deletion_hides_them(mei, omar, review):
    add_reply(omar, review, "Yes")
    other = Film.objects.create(title_en="Mood")
    rate_film(mei, other, score=4)

    merge_films(other, review.film)
    assert told(mei) == ["omar replied on your review of Mood"]

    other.delete()
    assert texts_for(omar) == told(mei) == []


def test_deleting_an_account_removes_its_replies_and_those_on_its_things(mei, omar, ming, review, film_list, screening):
    for subject in (review, film_list, screening):
        add_reply(omar, subject, "Omar's, @mei", answering=add_reply(mei, subject, "Mei's, @小明"))

    delete_own_account(mei)

    assert list(Reply.objects.values_list("screening", "member")) == [(screening.pk, omar.pk)]
    assert not Notification.objects.exists()


@pytest.fixture
def reported(mei, omar, ming, review):
    reply = add_reply(omar, review, "He dies")
    for member in (mei, ming, ming):
        signed_in(member).post(f"{reverse('report', args=['omar'])}?reply={reply.pk}", {"reason": "spoiler"})
    assert list(Report.objects.values_list("subject", "text")) == [("reply", "He dies")] * 2
    return reply


def test_an_admin_removes_a_reported_reply_for_good(mei, omar, reported):
    assert moderation.remove_content(mei.reports.all()) == 2

    assert (Reply.objects.count(), Review.objects.count(), told(mei)) == (0, 1, [])
    with pytest.raises(InputError, match="An admin has removed"):
        add_reply(omar, reported.review, "He dies")


def test_an_admin_folds_a_reported_reply(mei, mei_client, reported):
    assert moderation.flag_spoilers(mei.reports.all()) == 2

    assertContains(mei_client.get(reported.review.get_absolute_url()), "</summary><p>He dies")
    assertNotContains(mei_client.get(reverse("notifications")), "He dies")
