"""Everything that is public, one name a line. `python -m tests.support.public` prints it, to record a release."""

import inspect
from importlib import import_module
from pathlib import Path
from typing import get_args

import typer
from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from pydantic import BaseModel

import lull
from lull.cli.app import build
from lull.settings.schema import Settings

PACKAGES = ("client", "settings")
MODULES = ("core.events", "core.requests", "core.step", "errors")


def public_names(routers):
    return sorted({*_routes(routers), *_commands(typer.main.get_command(build())), *_settings(Settings), *_python()})


def _routes(routers):
    app = FastAPI()
    for router in routers:
        app.include_router(router)
        for route in iter_route_contexts(router.routes):
            yield from (f"route {method} {route.path}" for method in route.methods or ["WS"])
    schema = app.openapi()
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            route = f"route {method.upper()} {path}"
            yield from (f"{route} ?{p['name']}" for p in operation.get("parameters", ()) if p["in"] == "query")
            yield from (f"{route} <{name}" for name in _fields(operation.get("requestBody", {}), schema))
            yield from (f"{route} >{name}" for name in _fields(operation["responses"].get("200", {}), schema))


def _fields(body, schema):
    shape = body.get("content", {}).get("application/json", {}).get("schema", {})
    for option in shape.get("anyOf", [shape]):
        name = option.get("$ref", "").rpartition("/")[2]
        yield from schema["components"]["schemas"].get(name, option).get("properties", ())


def _commands(command, path="command lull"):
    yield path
    for parameter in command.params:
        yield from (f"{path} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts) if flag.startswith("-"))
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{path} {name}")


def _settings(model, prefix="setting "):
    for name, field in model.model_fields.items():
        yield f"{prefix}{name}"
        for inner in (field.annotation, *get_args(field.annotation)):
            if inspect.isclass(inner) and issubclass(inner, BaseModel):
                yield from _settings(inner, f"{prefix}{name}.")


def _python():
    root = Path(lull.__file__).parent
    inside = [f"{package}.{path.stem}" for package in PACKAGES for path in (root / package).glob("[a-z]*.py")]
    for module in (import_module(f"lull.{name}") for name in (*inside, *MODULES, "core.engine")):
        for name, value in vars(module).items():
            if not name.startswith("_") and getattr(value, "__module__", None) == module.__name__:
                yield f"python {module.__name__}.{name}"
                yield from (f"python {module.__name__}.{name}({argument})" for argument in _arguments(value))


def _arguments(value):
    """Those of an exception are built in, and a section's are listed as settings."""
    if inspect.isclass(value) and issubclass(value, Exception | BaseModel | str | int):
        return ()
    return inspect.signature(value).parameters if callable(value) else ()


if __name__ == "__main__":
    from lull.web.app import ROUTERS

    print("\n".join(public_names(ROUTERS)))
