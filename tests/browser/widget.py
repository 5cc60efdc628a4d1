"""Ways to find and use the star widget and the panels."""

from playwright.sync_api import expect

FILMS_PANEL = ".live-films_panel"
PEOPLE_PANEL = ".live-people_panel"


def star(widget, stars):
    return widget.locator(f"[name=score][value='{round(2 * stars)}']")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def toast(page):
    return page.locator("#toast")


def expect_stars(widget, stars):
    """The widget shows these stars, and the server has confirmed them."""
    expect(widget).to_have_attribute("data-score", str(round(2 * stars)) if stars else "")
    if stars:
        expect(star(widget, stars)).to_be_checked()
    else:
        expect(widget.locator("[name=score]:checked")).to_have_count(0)


def stored(member):
    """Each of the member's marks as (status, stars, private)."""
    return [(mark.status, mark.score and mark.score / 2, mark.private) for mark in member.marks.order_by("pk")]


def keys_in(page, region):
    return page.locator(f"{region} [data-key]").evaluate_all("(items) => items.map((item) => +item.dataset.key)")


def item(page, region, key):
    return page.locator(f"{region} [data-key='{key}']")


def first_item(page, region):
    """The film or person that is first now, wherever it goes later."""
    return item(page, region, keys_in(page, region)[0])


def leave_cards(page, *, phone=False):
    """A card stays for as long as it is under the pointer, or was the last thing touched."""
    page.touchscreen.tap(2, 300) if phone else page.mouse.move(2, 300)


def press(page, key, times=1):
    for _ in range(times):
        page.keyboard.press(key)


def page_loads(page):
    """A list that grows with each page load from now on."""
    loads = []
    page.on("request", lambda request: request.is_navigation_request() and loads.append(request.url))
    return loads


def stop_clock(page):
    """From now on the page's timers fire only with `page.clock.run_for`, however slow the machine."""
    page.clock.install(time=0)
    page.clock.pause_at(3600)


class SlowServer:
    """Keeps each save waiting until the test lets it through."""

    def __init__(self, page):
        self.page = page
        page.evaluate("""() => {
            const send = fetch;
            window.gates = [];
            window.fetch = (...request) => new Promise((open) => gates.push(open)).then(() => send(...request));
        }""")

    @property
    def waiting(self):
        return self.page.evaluate("gates.length")

    def answer(self):
        self.page.wait_for_function("() => gates.length")
        self.page.evaluate("gates.shift()()")
