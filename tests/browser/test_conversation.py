from playwright.sync_api import expect

from moviesite.accounts.models import Member
from moviesite.ratings.services import rate_film
from moviesite.ratings.writing import add_review


def test_a_conversation_from_the_film_page_to_the_notification_and_back(visit, check_page, mei, omar, film):
    ming = Member.objects.create_user("小明")
    add_review(rate_film(mei, film, score=9), "Stairs, and rain")
    page = visit(film.get_absolute_url(), omar)
    page.get_by_role("link", name="Reply", exact=True).click()

    field = page.get_by_label("Your reply")
    field.press_sequentially("||They part.|| Ask @小")
    page.get_by_role("button", name="小明").click()
    expect(field).to_have_value("||They part.|| Ask @小明 ")
    page.get_by_role("button", name="Send reply").click()
    expect(page.locator(".reply:target").get_by_text("They part.")).to_be_hidden()

    phone = visit("/", ming, phone=True, language="zh-CN")
    phone.get_by_role("link", name="提醒 1").click()
    check_page(phone)
    phone.get_by_role("link", name="提到了你").click()
    reply = phone.locator(".reply:target")
    reply.get_by_text("剧透").click()
    expect(reply.get_by_text("They part.")).to_be_visible()
    reply.get_by_role("link", name="回应").click()
    expect(reply.get_by_label("你的回应")).to_be_focused()
    phone.keyboard.type("是的")
    reply.get_by_role("link", name="回应").click()
    expect(reply.get_by_label("你的回应")).to_have_value("是的")
    check_page(phone)
    reply.get_by_role("button", name="发表回应").click()
    expect(phone.locator(".thread-answers .reply:target")).to_contain_text("是的")

    page.reload()
    own = page.locator(".reply").first
    own.get_by_role("link", name="Edit").click()
    own.get_by_role("button", name="Cancel").click()
    expect(own.get_by_label("Your reply")).to_have_count(0)
    own.get_by_role("link", name="Edit").click()
    own.get_by_label("Your reply").fill("On second thoughts")
    own.get_by_role("button", name="Save").click()
    expect(own).to_contain_text("edited")
