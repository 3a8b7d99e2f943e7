import re

from lull.cli.app import SECTIONS
from tests.support.servers import run_lull


def test_the_help_leads_with_ten_commands_of_one_line_each_and_names_all_the_others():
    shown = run_lull("--help", env={"COLUMNS": "80"}).stdout
    lead, daily, more, _ = re.split(r"\n(?:Every day|More .*|Options):\n", shown)
    first, *others = SECTIONS.values()

    assert "`lull setup`" in lead
    assert [line.split()[0] for line in daily.splitlines()] == first.split()
    assert len(first.split()) == 10
    assert set(" ".join(others).split()) <= set(re.findall(r"[\w-]+", more))
    assert max(map(len, shown.splitlines())) <= 80
