"""Telemetry coming in, and what was learned from it going out or being deleted."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request
from pydantic import AfterValidator, Field

from lull import limits
from lull.core.ambient.dimensions import Place
from lull.core.ambient.geohash import ALPHABET, CELL_CHARS
from lull.core.draft import Name, WholeText
from lull.core.events import Telemetry, Tick
from lull.features.ambient.service import Pattern
from lull.features.ambient.views import describe_knowledge, describe_traits
from lull.settings.schema import known_zone
from lull.text import printable
from lull.web.request import Body, device_of, lull_of

router = APIRouter(tags=["ambient"])

KNOWN = "/system/observability"


# No error here repeats what was sent: it could be a location.
def _cell(geohash: str) -> str:
    geohash = geohash.strip().lower()
    if not set(geohash) <= set(ALPHABET):
        raise ValueError("is not a geohash. Lull takes no coordinates")
    return geohash[:CELL_CHARS]


def _zone(name: str) -> str:
    try:
        return known_zone(name)
    except ValueError:
        raise ValueError('is not a time zone: write one like "Europe/Berlin"') from None


def _network(name: str) -> str:
    return printable(name).strip().lower() or "unknown"


Short = Annotated[str, Field(max_length=limits.NAME_CHARS), WholeText]


class Battery(Body):
    level: Annotated[float, Field(ge=0, le=1)] | None = None
    charging: bool | None = None


class TelemetryBody(Body):
    """An absent or null field keeps its value."""

    device: Name | None = None
    device_class: Literal["desktop", "tablet", "phone"] | None = None
    timezone: Annotated[Short, AfterValidator(_zone)] | None = None
    locale: Short | None = None
    network: Annotated[Short, AfterValidator(_network)] | None = Field(
        None, description='"wifi", "ethernet", "cellular" or "none", and after a colon what tells it from others.'
    )
    battery: Battery | None = None
    geohash: Annotated[Short, AfterValidator(_cell)] | None = Field(
        None, description="Cut to six characters. An empty one takes the location back."
    )
    visible: bool | None = None
    interactions_per_minute: Annotated[float, Field(ge=0, le=limits.INTERACTIONS_PER_MINUTE)] | None = None
    from_sensor: bool = Field(False, description="It comes from a desktop's sensor, which outranks a browser tab.")


class Correction(Body):
    label: Literal[Place.HOME, Place.WORK, Place.OUT] | None = Field(description="Null leaves it to the evidence.")


@router.post("/api/observer/telemetry")
async def report_telemetry(body: TelemetryBody, request: Request) -> dict[str, str]:
    lull, device, battery = lull_of(request), device_of(request, body.device), body.battery or Battery()
    if not lull.desktop.paused:
        signals = body.model_dump(exclude={"device", "battery"})
        lull.hub.tell(Telemetry(device, battery_level=battery.level, charging=battery.charging, **signals))
    elif not body.from_sensor:
        # Like a desktop's idle time, this alone is still needed: it says where a pop-up would be seen.
        lull.hub.tell(Telemetry(device, visible=body.visible, interactions_per_minute=body.interactions_per_minute))
    return {"user_state": lull.hub.engine.situation.state}


@router.get(KNOWN)
async def read_knowledge(request: Request) -> dict[str, Any]:
    """The six dimensions, and every trait, place and pattern."""
    lull = lull_of(request)
    lull.hub.tell(Tick())
    return describe_knowledge(lull.ambient, lull.hub.settings)


@router.get(f"{KNOWN}/traits")
async def read_traits(request: Request) -> dict[str, Any]:
    return {"traits": describe_traits(lull_of(request).ambient)}


@router.delete(f"{KNOWN}/traits/{{key}}")
async def forget_trait(key: str, request: Request) -> dict[str, Any]:
    lull_of(request).ambient.forget_trait(key)
    return await read_traits(request)


@router.put(f"{KNOWN}/places/{{id}}")
async def correct_place(id: str, body: Correction, request: Request) -> dict[str, Any]:
    """Say what a place is. The id `here` is where you are now."""
    lull_of(request).ambient.correct_place(id, body.label)
    return await read_knowledge(request)


@router.delete(f"{KNOWN}/places/{{id}}")
async def forget_place(id: str, request: Request) -> dict[str, Any]:
    lull_of(request).ambient.forget_place(id)
    return await read_knowledge(request)


@router.delete(f"{KNOWN}/patterns/{{pattern}}")
async def forget_pattern(pattern: Pattern, request: Request) -> dict[str, Any]:
    lull_of(request).ambient.forget_pattern(pattern)
    return await read_knowledge(request)


@router.delete(f"{KNOWN}/forgotten")
async def learn_again(request: Request) -> dict[str, Any]:
    """Let Lull learn anew what you deleted."""
    lull_of(request).ambient.learn_again()
    return await read_knowledge(request)
