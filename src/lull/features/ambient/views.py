"""“What Lull knows”, as the API, the cockpit and the command line show it."""

from typing import Any

from lull.core.ambient.knowledge import RHYTHM
from lull.core.ambient.places import KnownPlace
from lull.core.days import iso
from lull.features.ambient.service import AmbientService, Pattern
from lull.settings.schema import Settings
from lull.text import count, shorten

SHOWN_EVENTS = 30


def describe_traits(ambient: AmbientService) -> list[dict[str, Any]]:
    return [trait._asdict() for trait in ambient.knowledge.traits.values()]


def describe_knowledge(ambient: AmbientService, settings: Settings) -> dict[str, Any]:
    knowledge, zone = ambient.knowledge, settings.zone
    rhythm, here = knowledge.rhythm, ambient.here()
    places = sorted(knowledge.places.known.values(), key=lambda place: (place is not here, -place.observations))
    return {
        "ambient": ambient.dimensions(),
        "traits": describe_traits(ambient),
        "places": [{**_describe_place(place, ambient, settings), "here": place is here} for place in places],
        "patterns": {
            Pattern.HOURLY_INTERACTIONS: {
                "counts": [[round(interactions) for interactions in hours] for hours in rhythm.counts],
                "days": rhythm.days,
                "shapes_energy": rhythm.is_learned(settings.ambient),
                "collected": RHYTHM not in knowledge.forgotten,
            },
            Pattern.RECENT_PLACES: [{"at": iso(at, zone), "place": place} for at, place in reversed(knowledge.visits)],
            Pattern.EVENTS: [
                {**event._asdict(), "at": iso(event.at, zone)} for event in ambient.recent_events(SHOWN_EVENTS)
            ],
        },
        "has_forgotten": bool(knowledge.forgotten),
    }


def _describe_place(place: KnownPlace, ambient: AmbientService, settings: Settings) -> dict[str, Any]:
    reading = ambient.knowledge.places.read(place, settings.ambient)
    if reading:
        explanation = reading.explanation
    elif place.observations < (needed := settings.ambient.learn_after):
        explanation = f"Still learning: {place.observations} of {count(needed, 'observation')}."
    else:
        explanation = "Still learning: no night or working day has shown what it is."
    powered = place.charging + place.on_battery
    signs = [
        place.network and f"network {shorten(place.network, 40)}",
        place.cell and f"cell {place.cell}",
        place.timezone,
        f"plugged in {place.charging / powered:.0%} of the time" if powered else None,
    ]
    return {
        "id": place.id,
        "label": reading.value if reading else None,
        "confidence": round(reading.confidence, 2) if reading else 0.0,
        "explanation": explanation,
        "corrected": place.correction is not None,
        "network": place.network,
        "geohash": place.cell,
        "signs": list(filter(None, signs)),
        "observations": place.observations,
        "last_seen": iso(place.seen_at, settings.zone),
    }
