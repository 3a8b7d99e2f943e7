import pytest

from lull.client.api import Client, Unreachable
from lull.client.claim import claim
from lull.errors import Forbidden
from tests.support.tls import self_signed
from tests.support.web_server import Answer, web_server


def test_a_request_goes_under_the_addresss_path_with_the_token_and_cannot_add_a_header():
    with web_server(lambda _: Answer({"a": "é"})) as server:
        answer = Client(f"{server.url}/lull/", "tk_1").request("POST", "/api/é x\r\nEvil?q=a+b%26", {"b": 1})
    (asked,) = server.asked
    assert (answer, asked.path, asked.query) == ({"a": "é"}, "/lull/api/%C3%A9%20x%0D%0AEvil", {"q": "a b&"})
    assert (asked.headers["Authorization"], asked.body) == ("Bearer tk_1", b'{"b": 1}')


@pytest.mark.parametrize(
    ("answer", "error", "cause"),
    [
        (Answer(b"", headers=(("Content-Length", 9),)), Unreachable, "does not answer"),
        (Answer(b"<html>", 502), Unreachable, "is not Lull"),
        (Answer({"detail": "Send a header"}, 401), Forbidden, "Check LULL_TOKEN"),
    ],
)
def test_an_answer_that_is_no_success_says_why(answer, error, cause):
    with web_server(lambda _: answer) as server, pytest.raises(error, match=cause):
        Client(server.url, "tk_1").get("/api/messages")


@pytest.mark.needs("openssl")
def test_the_token_goes_over_tls_only_to_a_server_that_is_trusted(tmp_path, monkeypatch):
    with web_server(lambda _: Answer({"ok": True}), self_signed(certificate := tmp_path / "lull.pem")) as server:
        with pytest.raises(Unreachable, match="CERTIFICATE_VERIFY_FAILED"):
            Client(server.url, "tk_1").get("/health")
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert (Client(server.url, "tk_1").get("/health"), len(server.asked)) == ({"ok": True}, 1)


def test_the_address_that_a_killed_server_left_is_never_used(server, home):
    server.start()
    found_earlier = Client.find()
    server.stop(kill=True)
    with web_server(lambda _: Answer({})) as stranger:
        home.address.write_text(stranger.url)
        with claim(home), pytest.raises(Unreachable, match="still starting"):  # As during a restart or an import.
            Client.find().get("/api/messages")
        home.address.write_text(stranger.url)
        with pytest.raises(Unreachable, match="not running"):
            Client.find().get("/api/messages")
        assert not stranger.asked
    with pytest.raises(Unreachable, match="no longer running"):
        found_earlier.get("/api/messages")
