import re
import tomllib

import pytest

from lull.settings.file import edit_settings
from lull.settings.patch import apply_patch

CONFIG = """\
# 1 mine
timezone = "UTC"  # 2 travelling
me = ["not # a comment", '''nor
# this''']
break_through = [
    # 3 who may wake me
    "pager",  # 4 work
    "nas",  # 5 home
    "mum",
]  # 6 keep it short

[senders.ci]  # 7 noisy
# 8 since the migration
max_urgency = 2  # 9 for now

# 10 about the calendars
[[calendars]]
url = "work.ics"  # 11 from the office

# 12 about the gate
[gate]
snooze = "20m"  # 13 no newline after this"""


@pytest.mark.parametrize(
    "patch",
    [
        {"break_through": ["pager", "nas", "mum", "dad"]},
        {"break_through": ["nas"]},
        {"break_through": ["mum", "new", "pager"]},
        {"break_through": []},
        {"break_through": None},
        {"break_through": {"$remove": "pager"}},
        {"senders": {"ci": None}},
        {"senders": {"ci": {"max_urgency": None}}},
        {"calendars": {"$remove": {"url": "work.ics"}}},
        {"gate": None, "timezone": None, "me": None},
    ],
    ids=str,
)
def test_every_comment_outlives_an_edit_once_and_in_order(home, patch):
    home.config.write_text(CONFIG)
    edit_settings(home, lambda document: apply_patch(document, patch))

    saved = home.config.read_text()
    assert re.findall(r"# \d.*", saved) == re.findall(r"# \d.*", CONFIG), saved
    assert ("# a comment" in saved) == ("# this" in saved) == ("me" not in patch)
    if isinstance(names := patch.get("break_through"), list):
        assert tomllib.loads(saved)["break_through"] == names


def test_an_item_that_stays_in_a_list_keeps_its_comment_beside_it(home):
    home.config.write_text(CONFIG)
    edit_settings(home, lambda document: apply_patch(document, {"break_through": ["first", "nas", "last"]}))
    assert '    "nas",  # 5 home\n' in home.config.read_text()
