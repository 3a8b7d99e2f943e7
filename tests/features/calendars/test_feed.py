import gzip

import pytest

from lull import limits
from lull.errors import BadInput, LullError, TooLarge
from lull.features.calendars.source import Source, read_source
from lull.features.calendars.worker import read_in_process
from tests.support.calendars import calendar, days, meeting
from tests.support.tls import self_signed
from tests.support.web_server import Answer, web_server

FEED = calendar(meeting("Planning"))


def titles(address):
    return [found.title for _, found in read_source(Source.at(address), days()).occurrences]


@pytest.fixture
def tls(tmp_path):
    return self_signed(tmp_path / "certificate.pem")


@pytest.mark.needs("openssl")
def test_webcal_is_https_and_only_with_a_trusted_certificate(tls, tmp_path, monkeypatch):
    with web_server(lambda _: Answer(FEED), tls) as server:
        address = server.url.replace("https", "webcal")
        with pytest.raises(LullError, match=r"certificate of 127\.0\.0\.1 is not trusted"):
            titles(address)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate.pem"))
        assert titles(address) == ["Planning"]


@pytest.mark.needs("openssl")
def test_a_feed_never_falls_back_to_http(tls, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate.pem"))
    with web_server(lambda _: Answer(FEED)) as plain:
        moved = Answer(status=302, headers=[("Location", plain.url)])
        with web_server(lambda _: moved, tls) as secure, pytest.raises(LullError, match="without https"):
            titles(secure.url)
        with pytest.raises(LullError, match="cannot be reached"):
            titles(plain.url.replace("http", "webcal"))
        assert plain.asked == []


def test_a_packed_feed_behind_a_redirect_and_a_password_is_read():
    def answer(asked):
        if asked.path == "/my%20caf%C3%A9.ics":
            return Answer(status=301, headers=[("Location", "/new.ics")])
        assert asked.headers["Authorization"] == "Basic a2ltOnBAc3M="
        return Answer(gzip.compress(FEED), headers=[("Content-Encoding", "gzip")])

    with web_server(answer) as server:
        assert titles(server.url.replace("//", "//kim:p%40ss@") + "/my café.ics") == ["Planning"]


def test_a_password_does_not_follow_a_redirect_to_another_site():
    with web_server(lambda _: Answer(FEED)) as other:
        moved = Answer(status=302, headers=[("Location", other.url.replace("127.0.0.1", "localhost"))])
        with web_server(lambda _: moved) as server:
            assert titles(server.url.replace("//", "//kim:pass@")) == ["Planning"]
    assert "Authorization" not in other.asked[0].headers


@pytest.mark.parametrize(
    ("answer", "kind", "cause"),
    [
        (Answer(status=500), LullError, "answered 500"),
        (Answer(status=404), LullError, "may have been reset"),
        (Answer(b"<html>Sign in</html>"), BadInput, "web page"),
        (Answer(FEED, headers=[("Content-Length", len(FEED) + 1)]), LullError, "no whole answer"),
        (Answer(status=302, headers=[("Location", "/s3cret")]), LullError, "keeps redirecting"),
        (Answer(status=302, headers=[("Location", "http://[s3cret")]), LullError, "malformed"),
        (Answer(headers=[("Content-Length", limits.FEED_BYTES + 1)]), TooLarge, "size limit of 32 MB"),
        (
            Answer(gzip.compress(bytes(limits.FEED_BYTES + 1), 1), headers=[("Content-Encoding", "gzip")]),
            TooLarge,
            "size limit of 32 MB",
        ),
    ],
)
def test_a_failing_feed_is_named_by_its_host_and_never_by_its_address(answer, kind, cause):
    with web_server(lambda _: answer) as server, pytest.raises(kind, match=cause) as raised:
        titles(f"{server.url}/s3cret/basic.ics?key=s3cret")
    assert str(raised.value).startswith("Calendar 127.0.0.1")
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize("address", ["ftp://127.0.0.1/a.ics", "https://", "https://[::1/a", "https://127.0.0.1:x/"])
def test_an_address_that_cannot_be_a_feed_is_bad_input(address):
    with pytest.raises(BadInput, match="its address"):
        titles(address)


async def test_a_process_of_its_own_gives_the_same_events_and_errors(tmp_path):
    source = Source.at(str(tmp_path / "work.ics"))
    with pytest.raises(BadInput, match=r"Calendar work\.ics: it cannot be read: No such file"):
        await read_in_process(source, days())
    (tmp_path / "work.ics").write_bytes(FEED)
    assert await read_in_process(source, days()) == read_source(source, days())
    assert titles((tmp_path / "work.ics").as_uri()) == ["Planning"]
