"""The style sheets and scripts that every page loads."""

from pathlib import Path

_HERE = Path(__file__).parent
STATIC = _HERE / "static"
STYLES = {
    # base.css declares the layers, so it comes first.
    **{name: STATIC / f"css/{name}.css" for name in ("base", "tokens", "components", "controls", "shell")},
    **{name: STATIC / f"css/{name}.css" for name in ("messages", "presence")},
    **{
        name: _HERE / name / f"{name}.css"
        for name in ("agents", "ambient", "assistant", "goals", "now", "plan", "rules", "setup", "today")
    },
    "touch": STATIC / "css/touch.css",
}
SCRIPTS = ("main", *(f"features/{name}" for name in ("chat", "inbox", "location", "rules", "soul", "telemetry")))
