import pytest
from django.test import RequestFactory

from moviesite.config.environment import SiteUrl
from moviesite.operations.proxy import apply_proxy_headers

FORWARDED = {"X-Forwarded-For": "192.0.2.1, 192.0.2.2", "X-Forwarded-Proto": "https", "X-Forwarded-Host": "other.test"}


def settled(**headers):
    return apply_proxy_headers(lambda request: request)(
        RequestFactory().get("/", headers={"Host": "localhost"} | headers)
    )


def test_forwarded_headers_do_nothing_when_no_proxy_is_declared():
    request = settled(**FORWARDED)
    assert (request.META["REMOTE_ADDR"], request.build_absolute_uri()) == ("127.0.0.1", "http://localhost/")


@pytest.mark.parametrize(
    ("proxies", "forwarded", "client"),
    [
        (1, "192.0.2.1, 192.0.2.2", "192.0.2.2"),
        (2, "192.0.2.1, 192.0.2.2, 192.0.2.3", "192.0.2.2"),
        (2, "2001:db8::1", "2001:db8::1"),
        (1, "unknown", "127.0.0.1"),
    ],
)
def test_the_client_is_whom_the_outermost_proxy_heard_from(settings, proxies, forwarded, client):
    settings.PROXIES = proxies
    assert settled(**{"X-Forwarded-For": forwarded}).META["REMOTE_ADDR"] == client


def test_links_have_the_public_name_whatever_host_the_proxy_sends(settings):
    settings.PROXIES, settings.SITE_URL = 1, SiteUrl("http", "films.test", "films.test:81")
    settings.ALLOWED_HOSTS = ["localhost", "films.test"]
    assert settled(**FORWARDED).build_absolute_uri() == "http://films.test:81/"


def test_an_unknown_host_is_told_the_fix():
    reply = settled(Host="other.test")
    assert (reply.status_code, b"Set MOVIESITE_URL" in reply.content) == (400, True)
