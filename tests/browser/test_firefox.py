"""The star widget in Firefox, through Selenium. Playwright can drive only its own build of it.

These tests need Firefox and geckodriver on PATH. Without them they are skipped, unless REQUIRE_FIREFOX is set.
"""

import os
import shutil

import pytest
from django.conf import settings
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from moviesite.ratings.services import rate_film
from tests.browser.conftest import PATIENCE
from tests.browser.widget import stored
from tests.conftest import signed_in

FINE_AND_HOVERING = 6  # Firefox's flags for a mouse


@pytest.fixture(scope="module")
def firefox():
    browser, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (browser and driver):
        (pytest.fail if os.environ.get("REQUIRE_FIREFOX") else pytest.skip)("Firefox or geckodriver is not on PATH.")
    options = FirefoxOptions()
    options.binary_location = browser
    options.add_argument("--headless")
    options.set_preference("intl.accept_languages", "en")
    options.set_preference("network.dns.disabled", True)  # Its own services stay silent. Localhost needs no look-up.
    # A machine with no mouse would get the layout for fingers.
    for name in ("ui.primaryPointerCapabilities", "ui.allPointerCapabilities"):
        options.set_preference(name, FINE_AND_HOVERING)
    # Given the driver's path, Selenium downloads nothing.
    with Firefox(options, FirefoxService(driver)) as firefox:
        firefox.set_window_size(1200, 600)
        yield firefox


class FilmPage:
    def __init__(self, firefox):
        self.firefox = firefox

    def find(self, selector):
        return self.firefox.find_element(By.CSS_SELECTOR, selector)

    def wait_for(self, selector):
        return WebDriverWait(self.firefox, PATIENCE, poll_frequency=0.05).until(lambda _: self.find(selector))

    def star(self, stars):
        return self.find(f".my-mark [name=score][value='{round(2 * stars)}']")

    def wait_for_stars(self, stars):
        score = round(2 * stars) if stars else ""
        self.wait_for(f".my-mark .mark[data-score='{score}']" + (f" [value='{score}']:checked" if stars else ""))

    def press(self, keys):
        ActionChains(self.firefox).send_keys(keys).perform()


@pytest.fixture
def page(firefox, site, mei, film):
    """A film to which mei gave 4 stars."""
    rate_film(mei, film, score=8)
    firefox.get(site + film.get_absolute_url())
    name = settings.SESSION_COOKIE_NAME
    firefox.add_cookie({"name": name, "value": signed_in(mei).cookies[name].value})
    firefox.refresh()
    yield FilmPage(firefox)
    firefox.delete_all_cookies()
    firefox.get("about:blank")


def test_the_pointer_previews_and_rates_in_half_stars_and_down_then_scrolls(page, firefox, mei):
    firefox.execute_script("arguments[0].scrollIntoView({block: 'end'})", page.star(4.5))
    ActionChains(firefox).move_to_element(page.star(1.5)).perform()
    assert page.find(".my-mark .verdict").text == "1.5 Poor"
    colours = [page.star(half / 2).value_of_css_property("background-color") for half in range(1, 11)]
    assert colours.count(colours[0]) == 3

    page.star(4.5).click()
    page.wait_for_stars(4.5)
    top = firefox.execute_script("return scrollY")
    page.press(Keys.DOWN)

    WebDriverWait(firefox, PATIENCE).until(lambda _: firefox.execute_script("return scrollY") > top)
    page.wait_for_stars(4.5)
    assert stored(mei) == [("watched", 4.5, False)]


def test_keys_never_wrap_up_raises_and_delete_clears(page, mei):
    page.star(4).send_keys(Keys.UP)
    page.wait_for_stars(4.5)

    for key, stars in ((Keys.RIGHT, 5), (Keys.DOWN, 0.5), (Keys.UP, 5), (Keys.LEFT, 0.5)):
        page.press(key * 12)
        page.wait_for_stars(stars)
    page.press(Keys.DELETE)

    page.wait_for_stars(None)
    assert stored(mei) == [("watched", None, False)]


def test_undo_is_one_key_or_one_tab_away(page, firefox):
    page.star(1).click()
    page.wait_for_stars(1)
    ActionChains(firefox).key_down(Keys.CONTROL).send_keys("z").key_up(Keys.CONTROL).perform()
    page.wait_for_stars(4)

    page.find("[data-toggle=wish]").send_keys(Keys.ENTER)
    page.wait_for(".mark[data-wished=true]")
    page.press(Keys.TAB)
    assert firefox.switch_to.active_element.text == "Undo"
    page.press(Keys.TAB)
    assert firefox.switch_to.active_element.text == "Watched"


def test_toggles_keep_the_stars_and_the_lock_outlasts_a_reload(page, firefox, mei):
    for wished in ("true", "false"):
        page.find("[data-toggle=wish]").send_keys(Keys.ENTER)
        page.wait_for(f".mark[data-wished={wished}]")
    page.find("[data-toggle=watched]").send_keys(Keys.ENTER)
    assert "your stars" in page.wait_for("#toast.failed").text
    page.find(".mark [name=private]").click()
    page.wait_for(".mark[data-private=true]")

    firefox.refresh()

    assert page.find(".mark [name=private]").is_selected()
    assert stored(mei) == [("watched", 4, True)]
