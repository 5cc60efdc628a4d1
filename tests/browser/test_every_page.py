"""Every page of the URL map in a browser, with names that are long and have nowhere to break."""

from functools import cache
from itertools import cycle
from urllib.parse import urlencode

from django.test import Client

from tests.browser.conftest import PHONE
from tests.conftest import signed_in
from tests.pages.sample_site import MARKUP, SampleSite
from tests.pages.url_map import is_admins, routes

LOOKS = [
    {"language": "en-GB", "color_scheme": "light", "phone": True},
    {"language": "zh-CN", "color_scheme": "dark", "phone": False},
    {"language": "zh-CN", "color_scheme": "dark", "phone": True},
    {"language": "en-GB", "color_scheme": "light", "phone": False},
]


def pages_of(sample):
    """An address of each route that shows a page, and who can see it."""
    samples, clients = sample.samples(), {None: Client(), sample.owner: signed_in(sample.owner)}
    samples["username"].reverse()  # a friend's pages have more buttons than one's own
    # What fills the pages that search, or that are empty until someone is picked.
    query = urlencode({"q": MARKUP + "title", "with": sample.friend.username})
    for route in routes():
        address = f"{route.address(route.arguments(samples)[0])}?{query if route.name != 'lists' else ''}"
        for member in [] if is_admins(address) else [sample.owner, None]:
            if b"<h1" in (reply := clients[member].get(address)).getvalue() and reply.status_code == 200:
                yield address, member
                break
    yield from [("/", None), (sample.owner.get_absolute_url(), sample.owner), ("/members/?q=sleuth", sample.owner)]


def test_every_page_fits_a_phone_and_passes_axe(visit, check_page, club):
    sample = SampleSite(club, padding="W" * 60)
    sample.add_secrets()
    faults, pages = [], list(pages_of(sample))

    @cache
    def window(member, look):
        page = visit("about:blank", member, **LOOKS[look])
        return page, page.viewport_size

    for (address, member), look in zip(pages, cycle(range(len(LOOKS)))):
        page, size = window(member, look)
        page.set_viewport_size(size)
        page.goto(address)
        try:
            check_page(page)
            # Measuring is quick, so the pages that axe saw at a desktop's width are measured at a phone's too.
            page.set_viewport_size(PHONE["viewport"])
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
        except AssertionError as fault:
            faults.append(f"{address} {LOOKS[look]}: {fault}")

    assert not faults, "\n".join(faults)
    assert len(pages) > 40
