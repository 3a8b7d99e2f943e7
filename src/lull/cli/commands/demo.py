from typing import Annotated

import typer

from lull.errors import BadInput

app = typer.Typer()

FASTEST = 3600


@app.command()
def demo(
    speed: Annotated[float, typer.Option(help="How many times faster than life the day runs.")] = 60,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
) -> None:
    """Watch Lull at work on an invented day. It touches none of your settings or data.

    \b
    Examples:
      lull demo
      lull demo --speed 20
    """
    if not 0 <= speed <= FASTEST:
        raise BadInput(f"--speed is a number from 0 to {FASTEST}")
    import asyncio

    from lull.web.demo.stage import run_demo

    asyncio.run(run_demo(port, speed, with_browser=not no_browser))
