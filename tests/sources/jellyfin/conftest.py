import pytest

from moviesite.sources.jellyfin import control, tasks
from moviesite.sources.jellyfin.models import LinkRequest, Server
from tests.sources.jellyfin.service import KEY, FakeJellyfin


@pytest.fixture
def jellyfin(db, fake_server):
    return FakeJellyfin(fake_server)


@pytest.fixture
def sync(jellyfin):
    def sync_now():
        control.set_server(jellyfin.url, KEY)
        tasks.sync_if_due()
        return Server.objects.get()

    return sync_now


@pytest.fixture
def link(jellyfin):
    def link_account(member, name, *, wants_history=False):
        control.request_link(member, wants_history=wants_history)
        tasks.resume_jellyfin_work()
        jellyfin.enter_code(name, LinkRequest.objects.get(member=member).code)
        tasks.resume_jellyfin_work()

    return link_account
