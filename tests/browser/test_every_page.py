"""Every page of the URL map in a browser, with names that are long and have nowhere to break."""

from functools import cache
from itertools import cycle
from urllib.parse import urlencode

from django.test import Client

from tests.conftest import signed_in
from tests.pages.sample_site import MARKUP, SampleSite
from tests.pages.url_map import is_admins, routes

LOOKS = [
    {"language": "en-GB", "color_scheme": "light", "phone": True},
    {"language": "zh-CN", "color_scheme": "dark", "phone": False},
    {"language": "zh-CN", "color_scheme": "dark", "phone": True},
    {"language": "en-GB", "color_scheme": "light", "phone": False},
]

# A window's width, and the size of text that the browser is set to.
SQUEEZES = [(320, "100%"), (390, "100%"), (390, "200%"), (1200, "200%")]
LAYOUT_FAULTS = """([width, textSize]) => {
  document.documentElement.style.fontSize = textSize;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const name = (element) => [element.localName, ...element.classList].join(".");
  const faults = [];
  if (document.documentElement.scrollWidth > width) {
    const outside = all("body *").filter((element) => element.getBoundingClientRect().right > width);
    faults.push(`runs off the side: ${[...new Set(outside.map(name))].slice(0, 6)}`);
  }
  const isCut = (element) => element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
  if (all(".reason").some(isCut)) faults.push("a reason is cut off");
  const isCramped = (box) => box.offsetWidth < 6 * parseFloat(getComputedStyle(box).fontSize);
  if (all(".site-search input").some(isCramped)) faults.push("the search box is too narrow");
  document.documentElement.style.fontSize = "";
  return faults;
}"""


def layout_faults(page):
    for width, text_size in SQUEEZES:
        page.set_viewport_size({"width": width, "height": 740})
        for fault in page.evaluate(LAYOUT_FAULTS, [width, text_size]):
            yield f"at {width} px with text at {text_size}, {fault}"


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


def test_every_page_fits_a_phone_and_passes_axe(visit, check_page, club, settings):
    settings.SITE_NAME = "The Thursday Evening Film Society"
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
        except AssertionError as fault:
            faults.append(f"{address} {LOOKS[look]}: {fault}")
        faults += [f"{address} {LOOKS[look]}: {fault}" for fault in layout_faults(page)]

    assert not faults, "\n".join(faults)
    assert len(pages) > 40
