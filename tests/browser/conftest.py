"""Chromium against a live server.

`visit("/", mei, phone=True, language="zh-CN")` opens a page. Any error in its console fails the test, unless the
test expects it with `expect_error("status of 404")`. A failed test leaves screenshots in test-results/.
"""

import re
import shutil
import threading
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.core.cache import cache
from django.core.signals import request_finished, request_started
from playwright.sync_api import expect

from tests.conftest import signed_in

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
DESKTOP = {"viewport": {"width": 1200, "height": 860}}
PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}
PATIENCE = 30  # seconds, which only a failing test uses up

expect.set_options(timeout=PATIENCE * 1000)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Playwright leaves an event loop running in this thread, so every other test goes first."""
    items.sort(key=lambda item: item.path.is_relative_to(Path(__file__).parent))


@pytest.fixture(scope="session")
def _database_beside_an_event_loop():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield


@pytest.fixture(scope="session")
def playwright(django_db_setup, _database_beside_an_event_loop, playwright):
    return playwright


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    on_path = next(filter(None, map(shutil.which, BROWSERS)), None)
    return browser_type_launch_args | {"executable_path": on_path, "args": QUIET}


@pytest.fixture
def site(live_server, transactional_db):
    """The server's address. Requests still under way finish before the database is emptied."""
    serving, changed = set(), threading.Condition()

    def started(**_):
        with changed:
            serving.add(threading.get_ident())

    def finished(**_):
        with changed:
            serving.discard(threading.get_ident())
            changed.notify_all()

    cache.clear()  # sign-in rate limits
    request_started.connect(started)
    request_finished.connect(finished)
    yield live_server.url
    with changed:
        changed.wait_for(lambda: not serving, PATIENCE)
    request_started.disconnect(started)
    request_finished.disconnect(finished)


@pytest.fixture
def expected_errors():
    # htmx logs these when newer input replaces a request, which depends on the machine's speed.
    return ["htmx:sendAbort", "htmx:afterRequest"]


@pytest.fixture
def expect_error(expected_errors):
    """Allow console errors that contain the given text."""
    return expected_errors.append


@pytest.fixture
def visit(site, browser, expected_errors, request):
    """Open a path in a new browser, as a member or a visitor. Other options go to Playwright's `new_context`."""
    contexts, errors = [], []

    def open_page(path, member=None, *, phone=False, language="en-GB", **options):
        context = browser.new_context(base_url=site, locale=language, **(PHONE if phone else DESKTOP) | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE * 1000)
        context.on("console", lambda message: message.type == "error" and errors.append(message.text))
        context.on("weberror", lambda failure: errors.append(str(failure.error)))
        if member:
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies([{"name": name, "value": signed_in(member).cookies[name].value, "url": site}])
        page = context.new_page()
        page.goto(path)
        return page

    yield open_page
    unexpected = [error for error in errors if not any(text in error for text in expected_errors)]
    report = getattr(request.node, "rep_call", None)  # set by pytest-playwright
    try:
        if unexpected or (report and report.failed):
            save_screenshots([page for context in contexts for page in context.pages], request)
    finally:
        for context in contexts:
            context.close()
    assert not unexpected


def save_screenshots(pages, request):
    folder, name = Path(request.config.getoption("output")), re.sub(r"\W+", "-", request.node.name)
    for number, page in enumerate(pages):
        page.screenshot(path=folder / f"{name}{number}.png", full_page=True)


@pytest.fixture(scope="session")
def check_page():
    """`check_page(page)` fails if the page scrolls sideways or breaks one of axe's accessibility rules."""
    axe = Axe()

    def check(page):
        # A phone widens its window to fit the content, so the measure is the width that was asked for.
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], page.url
        # Text that is fading in has too little contrast.
        page.evaluate("document.getAnimations().forEach((animation) => animation.finish())")
        results = axe.run(page)
        assert not results.violations_count, f"{page.url}\n{results.generate_report()}"

    return check
