"""A club's week, from the proposal to the next one, on a desktop in English and on phones in Chinese."""

import datetime

from django.db.models import F
from django.utils import timezone
from playwright.sync_api import expect

from moviesite.accounts.models import Member
from moviesite.ratings.models import Review
from moviesite.screenings.models import Screening

NARROW = {"phone": True, "viewport": {"width": 320, "height": 640}}


def press(page, selector):
    with page.expect_navigation():
        page.locator(selector).first.click()


def test_an_evening_is_proposed_chosen_seen_discussed_and_repeated(visit, check_page, mei, omar, film):
    host, day = visit("/screenings/new/", omar), timezone.localdate() + datetime.timedelta(days=5)
    host.get_by_label("Starts").fill(f"{day}T19:30")
    host.get_by_label("Place", exact=True).fill("Room 204")
    host.get_by_label("Most people").fill("2")
    press(host, "main .primary")
    evening = host.url

    early = visit("/", Member.objects.create_user("小明"), language="zh-CN", **NARROW)
    press(early, "[value=come]")
    guest = visit("/", mei, language="zh-CN", **NARROW)
    press(guest, "[value=come]")
    expect(guest.locator(".answer")).to_contain_text("候补第 1 位")
    guest.locator("[value=approve]").click()
    expect(guest.locator(".ballot-line")).to_contain_text("1 票")
    press(early, "[value=decline]")
    press(host, "[value=close]")
    guest.goto("/notifications/")
    expect(guest.locator(".notifications li")).to_have_count(3)  # the proposal, her place and the result

    Screening.objects.update(starts=F("starts") - datetime.timedelta(days=7))
    guest.goto("/")
    press(guest, "[value=log]")
    guest.locator("[name=score][value='9']").click()
    expect(guest.locator(".room-figures")).to_contain_text("4.5")
    press(guest, "[href*='review=new']")
    guest.locator("#id_review").fill("值得再看")
    press(guest, "main .primary")
    expect(guest).to_have_url(f"{evening}#room")
    assert Review.objects.get().viewing == Screening.objects.get().local_start.date()
    guest.locator("[name=text]").fill("谢谢@omar，下周还来")
    press(guest, ".reply-form .primary")
    check_page(guest)

    host.goto("/notifications/")
    press(host, "text=mentioned you")
    press(host, "text=Repeat next week")
    press(host, "main .primary")
    assert Screening.objects.coming().get().local_start.date() == day
    guest.goto(host.url)
    press(host, "text=Edit screening")
    press(host, ".call-off")
    press(host, "main .danger")
    press(guest, "[value=come]")
    expect(guest.get_by_text("未保存")).to_be_visible()


def test_an_admins_top_bar_keeps_to_one_line_on_the_narrowest_phone(visit, check_page, mei):
    admin = Member.objects.create_superuser("evelyn_featherstone")
    mei.follows.create(other=admin)
    page = visit("/settings/", admin, **NARROW)

    expect(page.get_by_role("link", name="Notifications 1")).to_be_visible()
    assert page.locator(".top-bar").bounding_box()["height"] < 45
    check_page(page)
