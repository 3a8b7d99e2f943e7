"""Outgoing HTTP, on httpx. A URL may be a secret, so errors name only its host.

httpx is imported on use. The server avoids it by calling `request_in_process` or `poll`.
"""

import json
import logging
import sys
import time
import zlib
from collections.abc import Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPException, responses
from ssl import PROTOCOL_TLS_CLIENT, SSLCertVerificationError
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urljoin, urlsplit

from lull import limits
from lull.errors import BadInput, LullError, TooLarge
from lull.system.processes import run_module

if TYPE_CHECKING:
    import httpx

TIMEOUT_SECONDS = 45.0
_MAX_REDIRECTS = 6
_DEFAULT_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; Lull)", "Accept-Encoding": "gzip"}


class Response(NamedTuple):
    url: str
    """After any redirects."""
    status: int
    body: bytes
    retry_after: str = ""

    @property
    def summary(self) -> str:
        return f"{urlsplit(self.url).hostname} answered {self.status} {responses.get(self.status, '')}".strip()


def request(
    url: str,
    method: str = "GET",
    *,
    headers: Mapping[str, str],
    body: bytes | None = None,
    timeout: float = TIMEOUT_SECONDS,
) -> Response:
    """Send a request, with one time limit for all of it. A user name and password in the URL become Basic auth.

    Redirects are followed here because httpx would go from https to http, and turn a PROPFIND or POST into a GET.
    """
    # httpx loads its own command line, with click and rich, unless that fails. It takes longer than all the rest.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    import httpx
    import truststore  # The system's certificates, which may include an employer's.

    logging.getLogger("httpx").setLevel(logging.WARNING)  # At INFO it logs whole URLs.
    deadline, host = time.monotonic() + timeout, urlsplit(url).hostname
    try:
        address = httpx.URL(url)
        auth = (address.username, address.password) if address.username else None
        url = str(address.copy_with(userinfo=b""))
        sent = httpx.Headers(_DEFAULT_HEADERS, encoding="latin-1")
        for name, value in headers.items():
            sent[name] = value.strip()
        for _ in range(_MAX_REDIRECTS):
            with httpx.stream(
                method,
                url,
                headers=sent,
                content=body,
                auth=auth,
                timeout=max(deadline - time.monotonic(), 0.1),
                verify=truststore.SSLContext(PROTOCOL_TLS_CLIENT),
                proxy=_proxy_for(url),
                trust_env=False,
            ) as answer:
                if not answer.has_redirect_location:
                    content = _download(answer, deadline)
                    return Response(url, answer.status_code, content, answer.headers.get("Retry-After", ""))
            previous, url = url, follow(url, answer.headers["Location"])
            host = urlsplit(url).hostname
            if host != urlsplit(previous).hostname:
                auth = None
                sent.pop("Authorization", None)
    except LullError:
        raise
    except (httpx.NetworkError, httpx.TimeoutException, httpx.ProxyError, OSError) as error:
        raise _unreachable(host, error) from None
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, zlib.error) as error:
        # The text of these errors may quote the URL or a header.
        kind = type(error).__name__
        raise LullError(f"{host} gave no whole answer, or a malformed one ({kind}). Check the address") from None
    raise LullError(f"{host} keeps redirecting. Check the address")


async def request_in_process(
    url: str, method: str = "GET", *, headers: Mapping[str, str], data: object = None, timeout: float = TIMEOUT_SECONDS
) -> Response:
    """`request` in a short-lived process. `data`, if given, is sent as JSON."""
    job = json.dumps([url, method, dict(headers), data, timeout]).encode()
    head, _, body = (await run_module(__name__, job, timeout=timeout + 15, name="The request")).partition(b"\n")
    final_url, status = json.loads(head)
    return Response(final_url, status, body)


async def call_webhook(url: str, data: object = None, headers: Mapping[str, str] | None = None) -> None:
    """POST `data` as JSON, or GET if there is none. Raises LullError unless the answer is a success."""
    response = await request_in_process(url, "GET" if data is None else "POST", headers=headers or {}, data=data)
    if response.status >= 300:
        raise LullError(f"The request failed: {response.summary}")


def poll(url: str, *, headers: Mapping[str, str], timeout: float) -> Response:
    """A GET that the server repeats every few seconds. Plain HTTP on loopback needs no httpx, which saves memory."""
    address = urlsplit(url)
    if address.scheme == "http" and is_loopback(url):
        try:
            with closing(HTTPConnection(address.hostname or "", address.port or 80, timeout=timeout)) as connection:
                connection.request("GET", url.partition(address.netloc)[2], headers=dict(headers))
                answer = connection.getresponse()
                if answer.status // 100 != 3:
                    return Response(url, answer.status, answer.read(limits.FEED_BYTES))
        except OSError as error:
            raise _unreachable(address.hostname, error) from None
        except (HTTPException, ValueError) as error:
            raise LullError(f"{address.hostname} gave no whole answer ({type(error).__name__})") from None
    return request(url, headers=headers, timeout=timeout)


def follow(url: str, link: str) -> str:
    """Resolve a link or redirect from `url`, refusing one from https to http."""
    try:
        target = urljoin(url, link.strip())
    except ValueError:
        raise LullError(f"{urlsplit(url).hostname} points to a malformed address") from None
    if urlsplit(target).scheme not in ("https", urlsplit(url).scheme):
        raise LullError(f"{urlsplit(url).hostname} points to an address without https, which Lull does not follow")
    return target


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def require_encryption(url: str) -> None:
    if urlsplit(url).scheme != "https" and not (urlsplit(url).scheme == "http" and is_loopback(url)):
        raise BadInput("its password or key would travel unencrypted. Use an address that starts with https://")


def _proxy_for(url: str) -> str | None:
    """The system's proxy. httpx's own lookup would proxy loopback, and fail if ALL_PROXY names a SOCKS server."""
    from urllib.request import getproxies, proxy_bypass

    address = urlsplit(url)
    proxy = getproxies().get(address.scheme)
    if not proxy or is_loopback(url) or proxy_bypass(address.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _download(answer: "httpx.Response", deadline: float) -> bytes:
    too_large = TooLarge(f"the download is past the size limit of {limits.FEED_BYTES // limits.MB} MB")
    if int(answer.headers.get("Content-Length", 0)) > limits.FEED_BYTES:
        raise too_large
    # httpx's own decompression has no limit on its output.
    gzip = zlib.decompressobj(wbits=47) if answer.headers.get("Content-Encoding") == "gzip" else None
    content = bytearray()
    for chunk in answer.iter_raw():
        content += gzip.decompress(chunk, limits.FEED_BYTES + 1 - len(content)) if gzip else chunk
        if len(content) > limits.FEED_BYTES:
            raise too_large
        if time.monotonic() > deadline:
            raise TimeoutError("timed out")
    return bytes(content)


def _unreachable(host: str | None, error: BaseException) -> LullError:
    while not isinstance(error, OSError) and error.__context__:  # httpx wraps the socket's error twice.
        error = error.__context__
    if isinstance(error, SSLCertVerificationError):
        return LullError(f"the certificate of {host} is not trusted: {error.verify_message}")
    cause = getattr(error, "strerror", None) or error
    return LullError(f"{host} cannot be reached ({cause}). Check the address and the network")


def _main() -> None:
    url, method, headers, data, timeout = json.load(sys.stdin)
    body = None if data is None else json.dumps(data).encode()
    content_type = {"Content-Type": "application/json"} if body else {}
    try:
        response = request(url, method, headers=content_type | headers, body=body, timeout=timeout)
    except LullError as error:
        sys.exit(str(error))
    sys.stdout.buffer.write(json.dumps(response[:2]).encode() + b"\n" + response.body)


if __name__ == "__main__":
    _main()
