"""HTTP for sensors. An address may be a secret, so no error repeats more of it than its host."""

import base64
import io
import re
import time
import urllib.request
import zlib
from http.client import HTTPException, HTTPResponse, IncompleteRead, responses
from ssl import PROTOCOL_TLS_CLIENT, SSLCertVerificationError
from typing import NamedTuple
from urllib.error import URLError
from urllib.parse import quote, urljoin, urlsplit

from lull import limits
from lull.errors import BadInput, LullError, TooLarge

_MOST_REDIRECTS = 6
_TWO_PART_ENDING = re.compile(r"\.(?:ac|com?|edu|gov?|net?|org?)\.[a-z]{2}$")


class Response(NamedTuple):
    url: str
    status: int
    body: bytes
    retry_after: str = ""

    @property
    def summary(self) -> str:
        return f"{urlsplit(self.url).hostname} answered {self.status} {responses.get(self.status, '')}".strip()


def basic(username: str, password: str) -> str:
    return f"Basic {base64.b64encode(f'{username}:{password}'.encode()).decode()}"


def request(
    url: str, method: str = "GET", *, headers: dict[str, str], body: bytes | None = None, timeout: float = 45.0
) -> Response:
    """Follows redirects, but never from https to http, and takes credentials to no other site."""
    deadline = time.monotonic() + timeout
    for _ in range(_MOST_REDIRECTS):
        response, location = _exchange(url, method, headers, body, deadline)
        if response.status not in (301, 302, 303, 307, 308) or not location:
            return response
        target = follow(url, location)
        if not same_site(url, target):
            headers = {name: value for name, value in headers.items() if name != "Authorization"}
        url = target
    raise LullError(f"{urlsplit(url).hostname} keeps redirecting. Check the address")


def follow(url: str, link: str) -> str:
    try:
        target = urljoin(url, link.strip())
    except ValueError:
        raise LullError(f"{urlsplit(url).hostname} points to a malformed address") from None
    if urlsplit(target).scheme not in ("https", urlsplit(url).scheme):
        raise LullError(f"{urlsplit(url).hostname} points to an address without https, which Lull does not follow")
    return target


def same_site(url: str, other: str) -> bool:
    def site(host: str) -> list[str]:
        if host[-1:].isdigit():
            return [host]
        return host.split(".")[-3 if _TWO_PART_ENDING.search(host) else -2 :]

    return site(urlsplit(url).hostname or "") == site(urlsplit(other).hostname or "")


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def require_encryption(url: str) -> None:
    if urlsplit(url).scheme != "https" and not (urlsplit(url).scheme == "http" and is_loopback(url)):
        raise BadInput("its password or key would travel unencrypted. Use an address that starts with https://")


def _exchange(
    url: str, method: str, headers: dict[str, str], body: bytes | None, deadline: float
) -> tuple[Response, str]:
    address = urlsplit(url)
    host = address.hostname
    safe = "%/:@!$&'()*+,;=?~"
    encoded = address._replace(path=quote(address.path, safe), query=quote(address.query, safe), fragment="")
    headers = {"User-Agent": "Mozilla/5.0 (compatible; Lull)", "Accept-Encoding": "gzip"} | headers
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.ProxyHandler({} if is_loopback(url) else None))
    opener.add_handler(urllib.request.HTTPHandler())
    if address.scheme == "https":
        import truststore  # On macOS, python.org's Python knows none of the system's certificates.

        opener.add_handler(urllib.request.HTTPSHandler(context=truststore.SSLContext(PROTOCOL_TLS_CLIENT)))
    try:
        asked = urllib.request.Request(encoded.geturl(), body, headers, method=method)
        with opener.open(asked, timeout=max(deadline - time.monotonic(), 0.1)) as answer:
            content = _download(answer, deadline)
            response = Response(url, answer.status, content, answer.headers.get("Retry-After", ""))
            return response, answer.headers.get("Location", "")
    except OSError as error:
        cause = error.reason if isinstance(error, URLError) else error
        if isinstance(cause, SSLCertVerificationError):
            raise LullError(f"the certificate of {host} is not trusted: {cause.verify_message}") from None
        said = getattr(cause, "strerror", None) or cause
        raise LullError(f"{host} cannot be reached ({said}). Check the address and the network") from None
    except LullError:
        raise
    except (HTTPException, ValueError, zlib.error) as error:
        raise LullError(f"{host} gave no whole answer ({type(error).__name__}). Check the address") from None


def _download(answer: HTTPResponse, deadline: float) -> bytes:
    too_large = TooLarge(f"the download is past the size limit of {limits.FEED_BYTES // limits.MB} MB")
    if (answer.length or 0) > limits.FEED_BYTES:
        raise too_large
    packed = zlib.decompressobj(wbits=47) if answer.headers.get("Content-Encoding") == "gzip" else None
    content = io.BytesIO()
    while chunk := answer.read1(limits.MB):
        content.write(packed.decompress(chunk, limits.FEED_BYTES + 1 - content.tell()) if packed else chunk)
        if content.tell() > limits.FEED_BYTES:
            raise too_large
        if time.monotonic() > deadline:
            raise TimeoutError("timed out")
    if answer.length:
        raise IncompleteRead(b"")
    return content.getvalue()
