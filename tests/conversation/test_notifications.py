import datetime

import pytest
from django.urls import reverse
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.deletion import delete_members
from moviesite.accounts.models import Member
from moviesite.accounts.services import block, follow, unblock, unfollow
from moviesite.conversation.models import Notification, NotificationKind, Preferences
from moviesite.conversation.notifications import forget_old_notifications, unread_count
from moviesite.conversation.preferences import change_preferences
from moviesite.conversation.replies import add_reply, edit_reply
from moviesite.pages import navigation
from moviesite.ratings.deleted_lists import delete_list, restore_list
from moviesite.ratings.lists import add_film, create_list
from moviesite.ratings.reviews import vote
from moviesite.ratings.services import set_privacy
from moviesite.screenings.signals import Kind as News
from moviesite.screenings.signals import send_news
from tests.conversation.conftest import told
from tests.tabs import Tab


def shared_list(owner, editor, film):
    film_list = create_list(owner, "Spring")
    add_film(film_list, film, note="On a big screen", by=editor)
    return film_list


def test_a_useful_vote_names_nobody(mei_client, omar, review):
    vote(omar, review, useful=True)
    page = mei_client.get(reverse("notifications"))
    assertContains(page, "Someone found")
    assertNotContains(page, "omar")
    assertNotContains(page, 'class="avatar')


def test_a_deleted_list_gives_contributors_their_notes_until_it_is_restored(mei, omar, omar_client, film):
    film_list = shared_list(mei, omar, film)
    for _ in range(2):
        copy = delete_list(film_list)
        assert (told(mei), told(omar)) == ([], ["The list “Spring”, to which you added films, is deleted"])
        assertContains(omar_client.get(reverse("notifications")), "On a big screen")
        film_list = restore_list(mei, copy)
        assert told(omar) == []

    delete_members(Member.objects.all())
    assert not Notification.objects.exists()


def test_a_reply_tells_the_owner_and_its_thread_but_not_its_author(mei, omar, ming, subject):
    first = add_reply(omar, subject, "One")
    add_reply(ming, subject, "Two")
    add_reply(mei, subject, "Three", answering=first)
    assert [len(told(member)) for member in (mei, omar, ming)] == [2, 2, 0]


def test_one_reply_tells_a_member_once_however_it_is_edited(mei, omar, ming, review):
    reply = add_reply(omar, review, "@mei @mei @omar")
    for text in ("谢谢@小明的推荐", "Nobody", "@mei @小明"):
        edit_reply(reply, text)

    assert told(mei) == ["omar mentioned you on your review of In the Mood for Love"]
    assert told(ming) == ["omar mentioned you on mei’s review of In the Mood for Love"]
    assert told(omar) == []


def test_a_mention_tells_nobody_of_what_they_may_not_see(mei, omar, ming, review):
    block(ming, mei)
    add_reply(omar, review, "@小明")
    unblock(ming, mei)
    set_privacy(mei, review.film, private=True)
    add_reply(mei, review, "@小明 @omar")
    assert not Notification.objects.exclude(member=mei).exists()


def test_toggling_a_follow_or_a_vote_repeats_nothing(mei, mei_client, omar, review):
    for _ in range(2):
        follow(omar, mei)
        vote(omar, review, useful=True)
        assert told(mei) == ["Someone found your review of In the Mood for Love useful", "omar now follows you"]
        mei_client.get(reverse("notifications"))
        unfollow(omar, mei)
        vote(omar, review, useful=False)
        assert told(mei) == []
    follow(omar, mei)
    assert unread_count(mei) == 0


@pytest.mark.parametrize("news", News)
def test_news_of_a_screening_leads_to_it_and_replaces_its_like(mei, omar, omar_client, screening, news):
    for _ in range(2):
        send_news(screening, news, [omar.pk], mei)
    assertContains(omar_client.get(reverse("notifications")), f'href="{screening.get_absolute_url()}">', count=1)

    block(omar, mei)
    assert told(omar) == []


@pytest.mark.parametrize("kind", NotificationKind)
def test_each_kind_has_its_switch(mei, mei_client, omar, review, screening, kind):
    Tab(mei_client, reverse("notification_settings")).save(**{kind.value: None})

    add_reply(omar, review, "Yes")
    add_reply(omar, review, "@mei")
    follow(omar, mei)
    vote(omar, review, useful=True)
    send_news(screening, News.REMINDER, [mei.pk])
    delete_list(shared_list(omar, mei, review.film))

    assert set(mei.notifications.values_list("kind", flat=True)) == set(NotificationKind) - {kind}


def test_an_older_tab_changes_only_its_own_switch(mei, mei_client):
    older = Tab(mei_client, reverse("notification_settings"))
    change_preferences(mei, vote=False)
    older.save(follow=None)
    assert Preferences.objects.values_list("vote", "follow", "reply").get() == (False, False, True)


def test_the_page_marks_only_what_it_shows_as_read(mei, mei_client, omar, review, monkeypatch):
    monkeypatch.setattr(navigation, "ROWS_PER_PAGE", 2)
    *_, last = [add_reply(omar, review, f"Reply {number}") for number in range(3)]
    assertContains(mei_client.get(reverse("settings")), 'unread-count">3<')

    page = mei_client.get(reverse("notifications"))

    assertContains(page, 'class="unread"', count=2)
    assertContains(page, 'unread-count">1<')
    assert page.text.index(last.get_absolute_url()) < page.text.index("Reply 1")
    assertNotContains(mei_client.post(reverse("notifications"), follow=True), "unread")


def test_the_count_is_one_query(mei, omar, review, django_assert_num_queries):
    add_reply(omar, review, "Yes")
    with django_assert_num_queries(1):
        assert unread_count(mei) == 1


def test_old_ones_are_pruned(mei, omar, ming):
    follow(omar, mei)
    Notification.objects.update(created=timezone.now() - datetime.timedelta(days=91))
    follow(ming, mei)
    forget_old_notifications()
    assert told(mei) == ["小明 now follows you"]
