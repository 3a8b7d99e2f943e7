import os
from typing import TYPE_CHECKING, Annotated

import typer

from lull.client.api import Client
from lull.errors import BadInput

if TYPE_CHECKING:
    from lull.settings.schema import Settings

app = typer.Typer()


def _option(help: str, metavar: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(help=help, metavar=metavar, show_default=False)
    return option


@app.command()
def sensor(
    url: Annotated[str | None, _option("Lull's address. Its token comes from LULL_TOKEN.", "URL")] = None,
    device: Annotated[str | None, _option("This desktop's name; by default the token's or the host's.", "NAME")] = None,
    interval: Annotated[str | None, _option("How often to look at what is not announced.", "DURATION")] = None,
    idle_timeout: Annotated[str | None, _option("Send only the heartbeat after this long idle.", "DURATION")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Print each report, without screen text.")] = False,
    ocr: Annotated[bool, typer.Option("--ocr", help="Read the text of the window in front.")] = False,
    ocr_provider: Annotated[
        str | None, _option("apple-vision, tesseract, openrouter or openai-compatible.", "NAME")
    ] = None,
    ocr_interval: Annotated[str | None, _option("How often to read it.", "DURATION")] = None,
    ocr_model: Annotated[str | None, _option("The vision model.", "MODEL")] = None,
) -> None:
    """Watch this desktop for a Lull in a container or on another machine, and show its pop-ups here.

    What is left out comes from [desktop], [apps], [privacy] and [ocr] in this machine's config.toml.

    \b
    Examples:
      lull sensor --verbose
      LULL_TOKEN=tk_... lull sensor --url http://studio:5855 --ocr
    """
    import asyncio
    import logging

    from lull.features.apps.remote import RemoteApps
    from lull.features.desktop.remote import RemoteDesktop
    from lull.features.tray.remote import RemoteTray
    from lull.settings.file import load_settings
    from lull.settings.home import Home
    from lull.system.processes import stop_on_signals

    if url := url or os.environ.get("LULL_URL"):
        os.environ["LULL_URL"] = Client(url, os.environ.get("LULL_TOKEN", "").strip()).url
    home = Home.find()
    settings = _override(load_settings(home), "desktop", "--", interval=interval, idle_timeout=idle_timeout)
    ocr_flags = {"enabled": ocr or None, "provider": ocr_provider, "interval": ocr_interval, "model": ocr_model}
    settings = _override(settings, "ocr", "--ocr-", **ocr_flags)
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("lull").setLevel(logging.INFO if verbose else logging.WARNING)

    async def run() -> None:
        stop = stop_on_signals()
        print("Watching this desktop. Ctrl+C stops it.", flush=True)
        desktop = RemoteDesktop(settings, home, device)
        jobs = [stop.wait(), desktop.run(), RemoteApps(settings, home, lambda: desktop.device).run()]
        if settings.desktop.tray:
            jobs.append(RemoteTray().run())
        await next(asyncio.as_completed(map(asyncio.create_task, jobs)))

    asyncio.run(run())


def _override(settings: "Settings", name: str, prefix: str, **flags: object) -> "Settings":
    from pydantic import ValidationError

    from lull.settings.fields import explain

    section = getattr(settings, name)
    given = {key: value for key, value in flags.items() if value is not None}
    try:
        return settings.model_copy(update={name: section.model_validate(dict(section) | given)})
    except ValidationError as error:
        key, _, problem = explain(error).partition(":")
        raise BadInput(f"{prefix}{key.replace('_', '-')}:{problem}") from error
