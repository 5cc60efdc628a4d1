import pytest
from playwright.sync_api import expect

from moviesite.sources.wikidata.models import Enrichment
from tests.sources.wikidata.conftest import CONTACT, TOTORO
from tests.sources.wikidata.service import FakeWikidata


@pytest.mark.parametrize(
    ("phone", "language", "look", "add", "title"),
    [
        (False, "en-GB", "Look further", "Add this film", "My Neighbor Totoro"),
        (True, "zh-CN", "到站外找找", "添加", "龙猫"),
    ],
)
def test_a_member_finds_and_adds_a_film(
    mei, visit, check_page, fake_server, settings, phone, language, look, add, title
):
    settings.WIKIDATA_URL = f"{fake_server.url}/sparql {fake_server.url}/w/api.php"
    FakeWikidata(fake_server, {"Q1": TOTORO, "Q2": {"title": {"zh": "龍貓巴士"}, "date": ["2002"]}})
    Enrichment.change(is_on=True, contact=CONTACT)
    page = visit("/search/?q=龍貓", mei, phone=phone, language=language)
    check_page(page)
    page.get_by_role("button", name=look).click()
    expect(page.get_by_role("button", name=add)).to_have_count(2)
    check_page(page)
    page.get_by_role("button", name=add).first.click()
    expect(page.locator("h1")).to_contain_text(title)
