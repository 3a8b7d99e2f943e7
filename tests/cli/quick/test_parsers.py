"""A quick command is declared twice: for argparse, which runs it, and for Typer, which gives its help."""

import pytest
import typer

from lull.cli.app import build
from lull.cli.quick import notify, run, serve


@pytest.mark.parametrize("quick", [notify, run, serve], ids=["notify", "run", "serve"])
def test_both_parsers_have_the_same_flags_and_agree_on_which_take_a_value(quick):
    command = typer.main.get_command(build()).commands[quick.parser().prog.removeprefix("lull ")]
    options = [parameter for parameter in command.params if parameter.param_type_name == "option"]
    in_help = {flag: not option.is_flag for option in options for flag in (*option.opts, *option.secondary_opts)}
    accepted = {flag: action.nargs != 0 for action in quick.parser()._actions for flag in action.option_strings}
    assert accepted == in_help
