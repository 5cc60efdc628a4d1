from playwright.sync_api import expect


def test_a_new_token_works_in_the_reference(visit, site, mei, check_page):
    page = visit("/settings/tokens/", mei, phone=True)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.get_by_label("What it is for").fill("Laptop")
    page.get_by_role("button", name="Make a token").click()
    secret = page.locator(".new-token code").inner_text()
    check_page(page)

    page.get_by_role("link", name="API reference").click()
    page.locator("button.authorize").wait_for()
    check_page(page)
    page.locator("button.authorize").click()
    page.locator(".modal-ux input").fill(secret)
    page.locator(".modal-ux button.authorize").click()
    page.locator(".modal-ux .btn-done").click()
    page.get_by_text("The token's member").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()

    expect(page.locator(".live-responses-table")).to_contain_text('"username": "mei"')
    assert [url for url in requested if not url.startswith((site, "data:"))] == []
