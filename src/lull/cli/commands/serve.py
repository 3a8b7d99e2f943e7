from typing import Annotated

import typer

from lull.cli.quick import serve as quick

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = quick.HOST,
    port: Annotated[int, typer.Option(help="0 takes any free port.")] = quick.PORT,
    no_desktop: Annotated[
        bool, typer.Option("--no-desktop", help="Do not watch this desktop, show pop-ups or open a browser.")
    ] = False,
) -> None:
    """Start Lull, and keep it running until Ctrl+C.

    \b
    Examples:
      lull serve
      lull serve --port 8080 --no-desktop
    """
    quick.serve(host, port, no_desktop)
