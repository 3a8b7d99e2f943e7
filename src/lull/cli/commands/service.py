from typing import Annotated

import typer

from lull.cli.output import say
from lull.client.claim import is_claimed
from lull.settings.home import Home

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Start Lull at login.\n\n\b\nExample:\n  lull service install")
app.add_typer(group, name="service")


@group.command()
def install(
    host: Annotated[str | None, typer.Option(help="As for `lull serve`.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="As for `lull serve`.")] = None,
    no_desktop: Annotated[bool, typer.Option("--no-desktop", help="As for `lull serve`.")] = False,
) -> None:
    """Start Lull now and at each login: by systemd, launchd, or the Run key on Windows.

    \b
    Examples:
      lull service install
      lull service install --port 8080
    """
    from lull.features.setup.login.launch import Launch, unpassed_keys
    from lull.features.setup.login.systems import this_system
    from lull.settings.file import load_settings

    load_settings(home := Home.find())  # A wrong setting is better seen here than in a log.
    home.create()
    system = this_system()
    started_by_hand = is_claimed(home) and not system.entry(home).exists()
    options = [word for name, value in (("--host", host), ("--port", port)) if value for word in (name, str(value))]
    for line in system.install(Launch.of_this_lull(["serve", *options, *["--no-desktop"] * no_desktop])):
        say(line)
    if started_by_hand:
        say("Another Lull is running with this home. The service cannot start until you stop that one.")
    for line in unpassed_keys():
        say(line)


@group.command()
def uninstall() -> None:
    """Stop Lull, and no longer start it at login. Your settings and data stay.

    \b
    Example:
      lull service uninstall
    """
    from lull.features.setup.login.systems import this_system

    system, home = this_system(), Home.find()
    if not system.entry(home).exists():
        say("Lull was not set to start at login.")
        return
    for line in ["Lull no longer starts at login.", *system.uninstall(home)]:
        say(line)
