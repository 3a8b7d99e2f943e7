"""Every failure as `{"detail": one line}`, or as a page for a browser that asked for one."""

from typing import Any

from fastapi import FastAPI
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from lull.errors import BadInput, LullError, NotFound
from lull.settings.fields import explain_problem
from lull.web.ntfy.errors import error_fields
from lull.web.wording import for_api, for_cockpit

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Lull</title>
<link rel="stylesheet" href="/static/signed-out.css"><link rel="icon" href="data:,">
<main>{}</main></html>"""
_SIGN_IN = "<h1>Lull</h1><p>This browser is not signed in. Run <code>lull open</code> in a terminal.</p>"
_NO_SUCH_PAGE = '<h1>No such page</h1><p>Check the address, or <a href="/">go to the cockpit</a>.</p>'


class Unauthorized(LullError):
    http_status = 401


def refusal(error: LullError, connection: HTTPConnection) -> Response:
    unauthorized = isinstance(error, Unauthorized)
    headers = {"WWW-Authenticate": "Bearer"} if unauthorized else None
    if unauthorized and _accepts_html(connection):
        return HTMLResponse(_PAGE.format(_SIGN_IN), error.http_status, headers)
    if isinstance(error, NotFound) and _asks_for_page(connection):
        return HTMLResponse(_PAGE.format(_NO_SUCH_PAGE), error.http_status)
    detail = error_text(error, connection)
    return JSONResponse(error_fields(connection, error.http_status, detail), error.http_status, headers)


def error_text(error: LullError, connection: HTTPConnection) -> str:
    """Worded for the cockpit if that is who asked."""
    caller = connection.scope.get("caller")
    return for_cockpit(error) if caller and caller.scope == "session" else for_api(error)


def _accepts_html(connection: HTTPConnection) -> bool:
    return connection.headers.get("accept", "").startswith("text/html")


def _asks_for_page(connection: HTTPConnection) -> bool:
    is_api = connection.scope["path"].startswith(("/api/", "/system/"))
    return connection.scope.get("method") == "GET" and _accepts_html(connection) and not is_api


def handle_failures(app: FastAPI) -> None:
    @app.exception_handler(LullError)
    async def refuse(connection: HTTPConnection, error: LullError) -> Response:
        return refusal(error, connection)

    @app.exception_handler(404)
    @app.exception_handler(405)
    async def refuse_unknown_route(request: Request, error: HTTPException) -> Response:
        if _asks_for_page(request):
            return refusal(NotFound(), request)
        return await http_exception_handler(request, error)

    @app.exception_handler(400)
    async def refuse_unreadable(connection: HTTPConnection, error: Exception) -> Response:
        is_encoding = isinstance(error.__cause__, UnicodeDecodeError)
        cause = "it is not in UTF-8" if is_encoding else "it is cut off, nested too deeply, or has too long a number"
        return refusal(BadInput(f"The body is not valid JSON: {cause}"), connection)

    @app.exception_handler(RequestValidationError)
    async def refuse_invalid(connection: HTTPConnection, error: RequestValidationError) -> Response:
        return refusal(BadInput("; ".join(map(_explain, error.errors()[:5]))), connection)


def _explain(problem: dict[str, Any]) -> str:
    if problem["type"] == "json_invalid":
        return f"The body is not valid JSON: {problem['ctx']['error']}, at character {problem['loc'][-1]}"
    return explain_problem(problem["loc"][1:] or problem["loc"], problem["type"], problem["msg"])
