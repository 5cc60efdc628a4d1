"""`serve` behind nginx with deploy/nginx.conf, of which only the ports, the name and the certificate are changed."""

import os
import re
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from benchmarks.live_site import wait_until
from tests.certificates import make_certificate
from tests.operations.test_serving import running

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
CONFIGURATION = Path(__file__).parents[2] / "deploy/nginx.conf"
PASSWORD = "a long walk home"

pytestmark = pytest.mark.skipif(not NGINX and not os.environ.get("REQUIRE_NGINX"), reason="needs nginx")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx(folder, port, site):
    servers = re.sub(r".*listen \[::\].*", "", CONFIGURATION.read_text())
    for theirs, ours in {
        "listen 80": f"listen unix:{folder}/http",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/letsencrypt/live/films.example.org": str(folder),
        "films.example.org": "127.0.0.1",
        "127.0.0.1:8000": httpx.URL(site).netloc.decode(),
    }.items():
        assert theirs in servers
        servers = servers.replace(theirs, ours)
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {temporary} {servers} }}"
    )
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_until(lambda: process.poll() is not None or is_listening(port), "nginx")
            yield
        finally:
            process.terminate()


def submit(browser, address, origin, **fields):
    """Posts a page's form, with its hidden fields."""
    page = browser.get(address)
    hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text))
    return browser.post(page.url, data=hidden | fields, headers={"Origin": origin})


def test_the_first_admin_signs_up_and_signs_in_over_https(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    public, (certificate, _key) = f"https://127.0.0.1:{port}", make_certificate(folder)
    trust = ssl.create_default_context(cafile=certificate)
    with (
        running(folder / "data", "serve", "--processes", "1", MOVIESITE_URL=public) as (process, site),
        nginx(folder, port, site),
        httpx.Client(base_url=public, verify=trust, follow_redirects=True, trust_env=False, timeout=60) as browser,
    ):
        link = next(line.strip() for line in process.stdout if "first-admin" in line)
        assert submit(browser, link, public, username="mei", password1=PASSWORD, password2=PASSWORD).url.path == (
            "/admin/setup/"
        )
        browser.cookies.clear()

        sign_in = {"login": "mei", "password": PASSWORD}
        assert submit(browser, "/admin/setup/", "https://other.test", **sign_in).status_code == 403
        page = submit(browser, "/admin/setup/", public, **sign_in)

        assert (page.status_code, page.url) == (200, f"{public}/admin/setup/")
        assert f"{public}/" in page.text  # the invitation
        assert "max-age" in page.headers["Strict-Transport-Security"]
        assert {cookie.name: cookie.secure for cookie in browser.cookies.jar}.items() >= {
            ("sessionid", True),
            ("csrftoken", True),
        }
        assert browser.get(site, follow_redirects=False).headers["Location"] == f"{public}/"
        with httpx.Client(transport=httpx.HTTPTransport(uds=str(folder / "http"))) as plain:
            assert plain.get("http://127.0.0.1/films/").headers["Location"] == "https://127.0.0.1/films/"
