"""One request to an address that the user named, from a short-lived process, so that TLS stays out of the server."""

import json
import sys
from collections.abc import Mapping

from lull.errors import LullError
from lull.system.processes import run_module

TIMEOUT_SECONDS = 60.0


async def call(url: str, body: object = None, headers: Mapping[str, str] | None = None) -> None:
    """POST the body as JSON, or with none GET. Raises LullError unless the answer is a success."""
    job = {"url": url, "body": body, "headers": headers or {}}
    await run_module(__name__, json.dumps(job).encode(), timeout=TIMEOUT_SECONDS, name="The request")


def _main() -> None:
    from urllib.parse import unquote, urlsplit

    from lull.system import http as fetch

    job = json.load(sys.stdin)
    address, headers = urlsplit(job["url"]), job["headers"]
    if address.username:
        headers["Authorization"] = fetch.basic(unquote(address.username), unquote(address.password or ""))
    url = address._replace(netloc=address.netloc.rpartition("@")[2]).geturl()
    try:
        if job["body"] is None:
            response = fetch.request(url, headers=headers)
        else:
            headers = {"Content-Type": "application/json", **headers}
            response = fetch.request(url, "POST", headers=headers, body=json.dumps(job["body"]).encode())
    except LullError as error:
        sys.exit(str(error))
    if response.status >= 300:
        sys.exit(response.summary)


if __name__ == "__main__":
    _main()
