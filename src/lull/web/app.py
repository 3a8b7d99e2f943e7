"""The ASGI application."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from lull.app import Lull
from lull.web.failures import handle_failures
from lull.web.guard import Guard
from lull.web.routes import (
    agents,
    ambient,
    apps,
    attention,
    chat,
    cockpit,
    forget,
    goals,
    jobs,
    memory,
    messages,
    model,
    ntfy,
    phone,
    plan,
    privacy,
    reminders,
    rules,
    settings_edits,
    setup,
    socket,
    sources,
    timing,
    tokens,
)

API_VERSION = "1"
ROUTERS = (
    # Routes are tried in order, so the busiest come first.
    messages.router,
    attention.router,
    socket.router,
    agents.router,
    ambient.router,
    apps.router,
    chat.router,
    cockpit.router,
    forget.router,
    goals.router,
    jobs.router,
    memory.router,
    model.router,
    phone.router,
    plan.router,
    privacy.router,
    reminders.router,
    rules.router,
    settings_edits.router,
    setup.router,
    sources.router,
    timing.router,
    tokens.router,
    ntfy.router,  # Last, as its `/{topic}` fits almost anything.
)


class _Application(FastAPI):
    def __init__(self, lull: Lull) -> None:
        super().__init__(
            title="Lull",
            version=API_VERSION,
            docs_url=None,  # These two pages load from a CDN.
            redoc_url=None,
            redirect_slashes=False,
            telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        )
        self.state.lull = lull
        # include_router would build each route's validators a second time.
        self.router.routes += [route for router in ROUTERS for route in router.routes]
        handle_failures(self)

    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema is None:
            schema = get_openapi(title=self.title, version=self.version, routes=self.routes)
            schema["security"] = [{"token": []}]
            components = schema.setdefault("components", {})
            components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
            components["schemas"].pop("ValidationError", None)
            failure = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
            components["schemas"]["HTTPValidationError"] = failure
            self.openapi_schema = schema
        return self.openapi_schema


def create_app(lull: Lull, token: str, host: str = "127.0.0.1") -> Guard:
    return Guard(_Application(lull), lull.hub, token, host)
