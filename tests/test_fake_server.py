import socket

import pytest

from tests import fake_server as module
from tests.fake_server import require_loopback


@pytest.mark.parametrize("host", ["films.invalid", b"films.invalid", "192.0.2.1"])
def test_the_guards_rule_refuses_any_other_host(host):
    with pytest.raises(pytest.fail.Exception, match="stay on this machine"):
        require_loopback(host)


def test_both_the_look_up_and_the_connection_pass_through_the_guard(fake_server, monkeypatch):
    checked = []
    monkeypatch.setattr(module, "require_loopback", checked.append)
    socket.create_connection(fake_server.server_address).close()
    assert checked == ["127.0.0.1"] * 2
