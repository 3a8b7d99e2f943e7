"""Downloading a published calendar."""

from urllib.parse import unquote, urlsplit

from lull.errors import LullError
from lull.system.http import basic, request


def fetch_feed(url: str) -> bytes:
    address = urlsplit(url)
    if address.scheme in ("webcal", "webcals"):
        address = address._replace(scheme="https")
    headers = {"Accept": "text/calendar, */*"}
    if address.username:
        headers["Authorization"] = basic(unquote(address.username), unquote(address.password or ""))
    response = request(address._replace(netloc=address.netloc.rpartition("@")[2]).geturl(), headers=headers)
    if response.status in (401, 403, 404, 410):
        raise LullError(f"{response.summary}. The address may have been reset: copy it from the calendar again")
    if response.status != 200:
        raise LullError(f"{response.summary}. Try again later")
    return response.body
