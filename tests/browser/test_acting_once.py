from playwright.sync_api import expect

from tests.browser.widget import button


def click_again(control):
    """The second half of a double click, as if the first had been on what stood here before."""
    control.evaluate("""(control) => {
        document.body.click();
        control.dispatchEvent(new MouseEvent("click", { detail: 2, bubbles: true, cancelable: true }));
    }""")


def count_submissions(page):
    """Counts the forms that the browser would send, and keeps the page in place."""
    page.evaluate("""() => {
        window.submissions = 0;
        addEventListener("submit", (event) => {
            submissions += !event.defaultPrevented;
            event.preventDefault();
        });
    }""")
    return lambda: page.evaluate("submissions")


def test_a_form_is_not_sent_again_until_it_is_changed(visit, mei):
    page = visit("/lists/new/", mei)
    submissions, name = count_submissions(page), page.locator("#id_name")
    name.fill("Once")
    name.press("Enter")
    name.press("Enter")
    assert submissions() == 1
    name.fill("Another")
    name.press("Enter")
    assert submissions() == 2


def test_a_double_click_on_follow_does_not_unfollow(visit, mei, omar):
    page = visit(omar.get_absolute_url(), mei)
    button(page, "Follow").click()
    expect(button(page, "Unfollow")).to_be_visible()
    page.wait_for_load_state()
    submissions = count_submissions(page)
    click_again(button(page, "Unfollow"))
    assert submissions() == 0
    button(page, "Unfollow").click()
    assert submissions() == 1
