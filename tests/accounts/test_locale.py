import zoneinfo

import pytest
from pytest_django.asserts import assertContains

from moviesite.accounts.middleware import time_zones
from moviesite.accounts.models import Member
from tests.tabs import Tab


@pytest.mark.parametrize("stored", ["", "en"])
def test_as_in_my_browser_undoes_the_top_bars_language(mei_client, stored):
    Member.objects.update(language=stored)
    mei_client.post("/language/", {"language": "zh-hans"})
    Tab(mei_client, "/settings/").save(bio="Another change")
    tab = Tab(mei_client, "/settings/")
    assert (tab.fields["language"], tab.response["Content-Language"]) == (["zh-hans"], "zh-hans")

    tab.save(language="")

    page = mei_client.get("/settings/")
    assert page["Content-Language"] == "en"
    assertContains(page, "Your settings are saved.")


@pytest.fixture
def _no_system_time_zones():
    zoneinfo.reset_tzpath([])
    time_zones.cache_clear()
    yield
    zoneinfo.reset_tzpath()
    time_zones.cache_clear()


@pytest.mark.usefixtures("_no_system_time_zones")
def test_the_older_names_that_chromium_reports_are_known_on_any_server():
    assert {"Asia/Calcutta", "Europe/Kiev"} <= time_zones()
