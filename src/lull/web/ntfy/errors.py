"""Errors in ntfy's shape, from which its clients choose an exception."""

from starlette.requests import HTTPConnection

from lull.web.access import ROUTE_NAMES

_CODES_BY_STATUS = {401: 40101, 403: 40301, 404: 40401, 413: 41301, 429: 42901}
_CODES_BY_OPTION = {"delay": 40004, "priority": 40007, "topic": 40009, "template": 40043}


def error_fields(connection: HTTPConnection, status: int, detail: str) -> dict[str, str | int]:
    """`detail`, and ntfy's fields beside it on every path that is not one of Lull's own."""
    if connection.scope["path"].partition("/")[2].partition("/")[0] in ROUTE_NAMES:
        return {"detail": detail}
    code = _CODES_BY_STATUS.get(status) or _CODES_BY_OPTION.get(detail.partition(":")[0]) or status // 100 * 100
    fields: dict[str, str | int] = {"code": code, "http": status, "error": detail}
    # Home Assistant's aiontfy passes the fields on as keyword arguments, and crashes on one that it does not know.
    return fields if "aiohttp" in connection.headers.get("user-agent", "") else {**fields, "detail": detail}
