"""What a release offered stays."""

from pathlib import Path

import pytest

from lull.web.app import ROUTERS
from tests.support.public import public_names

RELEASES = sorted(Path(__file__).with_name("released").glob("*.txt"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_every_released_route_command_flag_setting_and_python_name_is_still_there(release):
    assert set(release.read_text().splitlines()) - set(public_names(ROUTERS)) == set()
