import re

import pytest
import typer

from lull import limits
from lull.cli.app import SECTIONS, build
from lull.settings.everyday import EVERYDAY
from lull.settings.reference import all_settings
from scripts.write_reference import DOCS, commands_page, settings_page

ROOT = DOCS.parent
README = ROOT / "README.md"
PAGES = [README, *sorted(DOCS.glob("*.md"))]


def test_the_reference_pages_are_up_to_date():
    advice = "run scripts/write_reference.py"
    assert (DOCS / "settings.md").read_text() == settings_page(), advice
    assert (DOCS / "commands.md").read_text() == commands_page(), advice


def test_the_settings_page_leads_with_the_twenty_and_ends_with_the_tuning_constants():
    _, twenty, _, others, advanced = settings_page().split("\n## ")
    marked = [setting.name for setting in all_settings().values() if setting.is_advanced]

    assert re.findall(r"^\| [^|]+ \| `([\w.]+)` \|", twenty, re.MULTILINE) == list(EVERYDAY)
    assert len(EVERYDAY) == 20
    assert re.findall(r"^\| `(\w+)`", advanced, re.MULTILINE) == marked
    assert others.count("\n| `") + len(marked) == len(all_settings())


def test_every_command_is_in_the_help_and_has_an_example():
    commands = typer.main.get_command(build()).commands
    assert sorted(commands) == sorted(" ".join(SECTIONS.values()).split())
    for name, command in commands.items():
        for leaf in getattr(command, "commands", {name: command}).values():
            assert f"lull {name}" in leaf.help, leaf.name


def test_the_table_of_limits_gives_each_with_its_value():
    rows = re.findall(r"\| ([\d,]+) ?(\w*)[^|]*\| `(\w+)` \|", (DOCS / "limits.md").read_text())
    units = {"MB": limits.MB, "KB": limits.KB, "days": 86400}
    stated = {name: int(number.replace(",", "")) * units.get(unit, 1) for number, unit, name in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper() and name not in units}


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


def leads_somewhere(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchors(target).count(anchor) == 1)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_one_place_and_the_readme_lists_every_page(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(link, page)] == []
    assert page == README or f"(docs/{page.name})" in README.read_text()


def test_every_page_that_the_code_names_exists():
    files = [file for folder in ("src", "scripts", "benchmarks") for file in (ROOT / folder).rglob("*")]
    texts = [file.read_text("utf-8") for file in files if file.is_file() and file.suffix in ("", ".py", ".html", ".js")]
    links = {link for text in texts for link in re.findall(r"\bdocs/[\w-]+\.md(?:#[\w-]+)?", text)}
    assert "docs/rules.md" in links
    assert [link for link in links if not leads_somewhere(link, README)] == []
