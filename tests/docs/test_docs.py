"""Holds the README and docs/ to what they show: every SQL example's output, the pictures and the links."""

import os
import re

import pytest
from support import FIXTURES, ROOT, connect, rows, shell

DOCS = ROOT / "docs"
PAGES = {page: page.read_text("utf-8") for page in [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]}
EXAMPLE = re.compile(r"^```sql\n(.*?)^```\n(?:\n?```text\n(.*?)^```)?", re.M | re.S)
PICTURE = re.compile(r"writefile\('([\w-]+\.svg)'")
# The manual leaves out the counts that these print.
SET_UP = re.compile(r"^SELECT ftrace_(?:open|symbols|perfetto_views)\([^()]*\);$", re.M)
EXAMPLES = [
    pytest.param(page, match[1], match[2], id=f"{page.name}:{text.count(chr(10), 0, match.start()) + 1}")
    for page, text in PAGES.items()
    for match in EXAMPLE.finditer(text)
]


def cells(box):
    """A box table's content. Releases of the shell differ in its borders and alignment."""
    lines = [line for line in box.splitlines() if line.strip(" ┌┬┐├┼┤└┴┘─╭╮╰╯╞╪╡═")]
    return [[cell.strip() for cell in line.split("│")] for line in lines]


def run_example(sql, directory):
    """What an example prints. It runs in `directory`, where it finds the fixtures and leaves its picture."""
    (directory / "fixtures").symlink_to(FIXTURES)
    if "ftrace_open" not in sql and "fixtures/linux" not in sql:
        sql = "SELECT ftrace_open('fixtures/linux-6.12/tgid.txt');\n" + sql
    sql = SET_UP.sub(rf".once {os.devnull}\n\g<0>", re.sub(r"^\.load .*\n", "", sql, flags=re.M))
    ran = shell(f".mode box --wrap 0\n.nullvalue ''\n{sql}", cwd=directory)
    assert (ran.returncode, ran.stderr) == (0, "")
    return ran.stdout


def prose(page):
    return re.sub(r"^```.*?^```", "", PAGES[page], flags=re.M | re.S)


def links(page):
    """The file and the heading, perhaps empty, of each link within the project."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / file).resolve() if file else page, heading) for file, heading in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(("page", "sql", "output"), EXAMPLES)
def test_an_example_gives_what_its_page_shows(page, sql, output, tmp_path):
    printed = run_example(sql, tmp_path)
    if picture := PICTURE.search(sql):
        drawn, shown = tmp_path / picture[1], DOCS / picture[1]
        assert (shown, "") in links(page), "the page must show the picture"
        assert drawn.read_bytes() == shown.read_bytes(), f"if {drawn} looks right, copy it to docs/"
        assert drawn.read_text("utf-8").count("<title>") > 3, "the picture must have something in it"
    else:
        assert any(any(row) for row in cells(output or "")[1:]), "an example must show a row of output"
        assert cells(printed) == cells(output)


def test_each_picture_is_drawn_by_one_example():
    drawn = [name for example in EXAMPLES for name in PICTURE.findall(example.values[1])]
    assert sorted(drawn) == sorted(picture.name for picture in DOCS.glob("*.svg"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in links(page):
        assert file.exists(), file
        assert not heading or heading in anchors(file), f"{file.name}#{heading}"


def test_the_readme_lists_every_page():
    assert set(DOCS.glob("*.md")) <= {file for file, _ in links(ROOT / "README.md")}


def test_the_reference_is_what_the_help_says():
    assert shell(".read docs/reference.sql").stdout == PAGES[DOCS / "reference.md"], "run `make docs`"
    listed = rows(connect(), "SELECT column_name FROM ftrace_help WHERE kind = 'column'")
    assert PAGES[DOCS / "reference.md"].count("\n| `") == len(listed) > 100
