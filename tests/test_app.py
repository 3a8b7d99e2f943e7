"""The explicit lists leave nothing out, and a name has one meaning."""

import ast
from collections import defaultdict
from importlib import import_module
from pathlib import Path

import lull
from lull.app import SERVICES
from lull.cli.app import MODULES
from lull.web.app import ROUTERS
from lull.web.cockpit.assets import STYLES
from lull.web.cockpit.catalogue import PARTS

ROOT = Path(lull.__file__).parent


def modules(pattern):
    paths = sorted(ROOT.glob(pattern))
    assert paths
    return [import_module(".".join(path.relative_to(ROOT.parent).with_suffix("").parts)) for path in paths]


async def test_every_feature_has_a_service_that_is_listed_and_built(live):
    features = {module.__package__ for module in modules("features/*/service.py")}
    assert len(features) == len({path.parent for path in ROOT.glob("features/*/*.py")})
    assert features <= {service.__module__.removesuffix(".service") for service in SERVICES}
    assert tuple(map(type, live.lull.services)) == SERVICES


def test_every_folder_is_a_package_as_import_linter_skips_any_other():
    assert {path.parent for path in ROOT.rglob("*.py") if not path.with_name("__init__.py").exists()} == set()


def test_every_route_command_panel_and_style_sheet_is_listed():
    assert [module for module in modules("web/routes/[a-z]*.py") if module.router not in ROUTERS] == []
    assert {module.__name__.rpartition(".")[2] for module in modules("cli/commands/[a-z]*.py")} == set(MODULES)
    assert {part for module in modules("web/cockpit/*/panels.py") for part in module.PARTS} == set(PARTS)
    assert set(ROOT.glob("web/cockpit/**/*.css")) - set(STYLES.values()) == {ROOT / "web/cockpit/static/signed-out.css"}


def test_no_public_class_name_is_defined_twice():
    files = defaultdict(list)
    for path in ROOT.rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                files[node.name].append(path.relative_to(ROOT).as_posix())
    assert files["Engine"] == ["core/engine.py"]
    assert {name: paths for name, paths in files.items() if len(paths) > 1} == {}
