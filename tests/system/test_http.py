import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest

from lull.errors import LullError
from lull.system.http import poll, request, request_in_process
from tests.support.web_server import Answer, web_server


def moved_once(asked):
    return Answer(b"\xff\n") if asked.path == "/new" else Answer(status=302, headers=[("Location", "/new")])


async def test_a_post_keeps_its_method_body_and_key_through_a_redirect_on_one_host():
    with web_server(moved_once) as server:
        response = await request_in_process(server.url, "POST", headers={"Authorization": "clé "}, data={"a": 1})
        assert poll(f"{server.url}/old", headers={}, timeout=60).body == b"\xff\n"
    assert response[:3] == (f"{server.url}/new", 200, b"\xff\n")
    last = server.asked[1]
    assert (last.method, last.body, last.headers["Authorization"]) == ("POST", b'{"a": 1}', "clé")


def test_the_systems_proxy_is_used_except_for_loopback(monkeypatch):
    with web_server(lambda _: Answer(b"proxy")) as proxy, web_server(lambda _: Answer(b"direct")) as server:
        for name, value in {"http_proxy": proxy.url, "all_proxy": "socks5://127.0.0.1:1", "no_proxy": ""}.items():
            monkeypatch.setenv(name, value)
        assert request(server.url, headers={}).body == b"direct"
        monkeypatch.setattr("lull.system.http.is_loopback", lambda _: False)
        assert request(server.url, headers={}).body == b"proxy"


def test_a_body_that_trickles_for_ever_meets_the_time_limit():
    def trickle():
        with listener.accept()[0] as connection, suppress(OSError):
            connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            while connection.send(b"x"):
                time.sleep(0.01)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, daemon=True).start()
        with pytest.raises(LullError, match="timed out"):
            request(f"http://127.0.0.1:{listener.getsockname()[1]}", headers={}, timeout=0.3)


def test_the_server_loads_no_http_library_even_when_it_polls():
    script = """
import sys, lull.app, lull.web.routes.sources, lull.web.cockpit.desktop.panels, lull.features.calendars.google_consent
from lull.system.http import poll
assert poll(sys.argv[1], headers={}, timeout=60).status == 200
print(*sys.modules.keys() & {"httpx", "requests", "caldav", "google.auth", "google_auth_oauthlib"})
"""
    with web_server(lambda _: Answer()) as server:
        assert subprocess.check_output([sys.executable, "-c", script, f"{server.url}/"]).strip() == b""
