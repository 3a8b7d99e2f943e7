from datetime import date

import pytest

from lull.features.tasks.files import TaskFiles
from lull.features.tasks.formats import read_markdown, read_todo_txt

TODAY, TENTH = date(2027, 1, 8), date(2027, 1, 10)
NOTE = """\
- [ ] Send the café's invoice 📅 2027-01-10
# Work
1. [ ] Book [the room](https://example.com/r) [due:: 2027-01-10] ⏫
    * [/] Ask [[Facilities|the desk]] ^ab12
      + [x] Find the number ✅ 2027-01-07
> - [ ] Quoted
- [-] Cancelled
- [a link](https://example.com)
- [ ]
- An example:
  ```md
  - [ ] In a fence
  ~~~
  - [ ] Still in it
  ```

Indented code:

    - [ ] In code

<!--
- [ ] In a comment
-->
- [ ] Later 🛫 2027-02-01
"""
TODO = """\
(A) 2027-01-02 Call the café +house @phone due:2027-01-10
x 2027-01-07 2027-01-02 Pay the rent pri:A
xylophone lesson (A)

Water the plants t:2027-02-01
"""
SAVED_AS = {
    "plain": lambda text: text.encode(),
    "crlf and bom": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "from a terminal": lambda text: "".join(f"\x1b[1;32m{line}\x1b[0m\n" for line in text.splitlines()).encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "tabs and trailing spaces": lambda text: text.replace("    ", "\t").replace("\n", "  \n").rstrip().encode(),
}


def read(path, data):
    path.write_bytes(data)
    reading = TaskFiles(path).read(TODAY, {})
    assert not reading.problems
    return [(t.title, t.due or t.done_on, t.is_important, t.is_open(TODAY)) for t in reading.tasks]


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_files_read_the_same_however_they_are_saved(tmp_path, save):
    assert read(tmp_path / "work.md", save(NOTE)) == [
        ("Send the café's invoice", TENTH, False, True),
        ("Book the room", TENTH, True, True),
        ("Ask the desk", None, False, True),
        ("Find the number", date(2027, 1, 7), False, False),
        ("Quoted", None, False, True),
        ("Later", None, False, False),
    ]
    assert read(tmp_path / "todo.txt", save(TODO)) == [
        ("Call the café +house @phone", TENTH, True, True),
        ("Pay the rent", date(2027, 1, 7), False, False),
        ("xylophone lesson (A)", None, False, True),
        ("Water the plants", None, False, False),
    ]


@pytest.mark.parametrize("written", ["01/02/2027", "2027-02-30", "10.1.27"])
def test_a_date_that_is_ambiguous_or_wrong_is_named_and_the_task_is_kept(written):
    for reading in (read_markdown(f"\n- [ ] Pay 📅 {written}", "f"), read_todo_txt(f"\nPay due:{written}", "f")):
        assert [(task.title, task.due) for task in reading.tasks] == [("Pay", None)]
        assert reading.problems == [f"f, line 2: {written!r} is not a date. Write one like 2027-01-10."]


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Ship **checkout v2**, *today* or ==never==", "Ship checkout v2, today or never"),
        ("***Call*** **[the desk](https://example.com)**", "Call the desk"),
        ("Delete *.o and *.a, src/*/old/*", None),
        ("Check 2*3*4, a == b == c and `**kwargs**` in __init__", None),
    ],
)
def test_emphasis_is_not_part_of_a_title(written, title):
    assert read_markdown(f"- [ ] {written}", "a.md").tasks[0].title == (title or written)
