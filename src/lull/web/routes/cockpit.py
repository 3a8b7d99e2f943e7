"""The cockpit's pages and files, signing in, and changing settings."""

from typing import Any

from fastapi import APIRouter, Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.staticfiles import StaticFiles

from lull.core.vocabulary import LOCAL_DEVICE
from lull.errors import BadInput, NotFound
from lull.runtime.topics import Topic
from lull.settings.patch import apply_patch
from lull.store import sessions
from lull.store.credentials import revoke_credential
from lull.web.cockpit.assets import STATIC, STYLES
from lull.web.cockpit.catalogue import Catalogue
from lull.web.cockpit.parts import Visit
from lull.web.cockpit.render import Renderer
from lull.web.guard import cookie_name
from lull.web.request import caller_of, guard_of, is_local, lull_of

router = APIRouter(tags=["cockpit"])

_CATALOGUE = Catalogue()
_PRIVATE = {"Cache-Control": "no-store"}


@router.post("/api/sessions")
async def make_sign_in_link(request: Request) -> dict[str, str]:
    """The path of a link that signs one browser in, within five minutes."""
    hub = lull_of(request).hub
    return {"path": sessions.issue_link(hub.db, hub.now())}


@router.delete("/api/sessions", status_code=204)
async def sign_out(request: Request, everywhere: bool = False) -> Response:
    """Ends the caller's own session, or every browser's."""
    hub, caller = lull_of(request).hub, caller_of(request)
    if everywhere:
        sessions.revoke_sessions(hub.db)
    elif caller.scope == "session":
        revoke_credential(hub.db, caller.digest)
    guard_of(request).close_revoked_sockets()
    hub.announce(Topic.SESSIONS)
    response = Response(status_code=204)
    response.delete_cookie(cookie_name(request))
    return response


@router.patch("/api/settings", status_code=204)
async def change_settings(request: Request, patch: dict[str, Any]) -> None:
    """A JSON merge patch of config.toml, which keeps its comments. `{"$add": x}` and `{"$remove": x}` change lists."""
    hub = lull_of(request).hub
    try:
        hub.edit_settings(lambda document: apply_patch(document, patch))
    except BadInput as error:
        raise BadInput(str(error).removeprefix(f"{hub.home.config}: ")) from error
    hub.note_interaction()


async def sign_in(request: Request) -> Response:
    hub = lull_of(request).hub
    # A spent link leads to the cockpit too, which says how to sign in if this browser is not.
    response = RedirectResponse("/", 303, _PRIVATE)
    if request.method == "GET" and (cookie := sessions.redeem_link(hub.db, request.path_params["code"], hub.now())):
        secure = request.url.scheme == "https" or request.headers.get("x-forwarded-proto") == "https"
        response.set_cookie(cookie_name(request), cookie, int(sessions.SESSION_LIFETIME), httponly=True, secure=secure)
        hub.announce(Topic.SESSIONS)
    return response


async def show(request: Request) -> Response:
    renderer = Renderer(_CATALOGUE, Visit(lull_of(request), request.query_params, is_local(request)))
    if panel := request.path_params.get("panel"):
        return HTMLResponse(await renderer.panel(_CATALOGUE.panel(panel)), headers=_PRIVATE)
    return HTMLResponse(await renderer.page(request.path_params.get("page", "now"), _device(request)), headers=_PRIVATE)


async def static_file(request: Request) -> Response:
    files = StaticFiles(directory=STATIC)
    response = await files.get_response(files.get_path(request.scope).removeprefix("static")[1:], request.scope)
    response.headers["Cache-Control"] = "no-cache"
    if request.url.path.endswith(".js"):
        response.headers["Content-Type"] = "text/javascript"  # Windows' registry may call it plain text.
    return response


async def style_sheet(request: Request) -> Response:
    if (path := STYLES.get(request.path_params["name"])) is None:
        raise NotFound("The cockpit has no such style sheet")
    return FileResponse(path, media_type="text/css", headers={"Cache-Control": "no-cache"})


def _device(request: Request) -> str:
    return LOCAL_DEVICE if is_local(request) else f"browser-{caller_of(request).digest[:6]}"


# Plain routes: they are no part of the API, and cost next to nothing at start-up.
router.add_route("/", show)
router.add_route("/cockpit/panels/{panel}", show)
router.add_route("/cockpit/{page:path}", show)
router.add_route("/sign-in/{code}", sign_in)
router.add_route("/static/css/{name}.css", style_sheet)
router.add_route("/static/{path:path}", static_file)
