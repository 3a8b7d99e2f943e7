"""The wheel and a git URL, with the newest dependencies. test_floors.py runs the wheel on the oldest ones."""

import zipfile

import pytest

from tests.support import installed
from tests.support.installed import ROOT, build_wheel, install, run

pytestmark = [pytest.mark.needs("uv", "git"), pytest.mark.timeout(900)]


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    committed = {name.removeprefix("src/") for name in run("git", "ls-files", "src", cwd=ROOT).splitlines()}
    assert committed - set(zipfile.ZipFile(build_wheel(tmp_path)).namelist()) == set()


@pytest.mark.heavy
@pytest.mark.parametrize("extras", ["", "[embeddings,mcp]"])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_lull_does_its_main_job(source, extras, server, tmp_path, monkeypatch):
    url = build_wheel(tmp_path).as_uri() if source == "wheel" else f"git+{ROOT.as_uri()}"
    install(tmp_path, monkeypatch, f"lull-guardian{extras} @ {url}")
    server.start()
    installed.check_holding_and_delivery(server)
    installed.check_cockpit(server)
    installed.check_mcp(server)
    installed.check_setup(server)
