"""The ASGI application."""

import pkgutil
import re
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from starlette.types import Receive, Scope, Send

from lull.app import Lull
from lull.web import routes
from lull.web.failures import handle_failures
from lull.web.guard import Guard

API_VERSION = "1"
EVERYDAY_ROUTES = ("messages", "attention", "socket", "agents")
"""The others cost a quarter of the start-up time and a tenth of the memory, so they load when one is asked for."""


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
        self._everyday_paths = self._include(EVERYDAY_ROUTES)
        self._is_whole = False
        handle_failures(self)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._is_whole and not any(path.match(scope["path"]) for path in self._everyday_paths):
            others = {module.name for module in pkgutil.iter_modules(routes.__path__)} - set(EVERYDAY_ROUTES)
            # ntfy's `/{topic}` is tried only when nothing else fits.
            self._include(sorted(others, key=lambda name: (name == "ntfy", name)))
            self._is_whole = True
        await super().__call__(scope, receive, send)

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

    def _include(self, modules: Iterable[str]) -> list[re.Pattern[str]]:
        routers = [import_module(f"{routes.__name__}.{name}").router for name in modules]
        for router in routers:
            self.include_router(router)
        return [route.path_regex for router in routers for route in router.routes if hasattr(route, "path_regex")]


def create_app(lull: Lull, token: str, host: str = "127.0.0.1") -> Guard:
    return Guard(_Application(lull), lull.hub, token, host)
