"""traces(pattern)."""

import os
import zipfile

import pytest
from support import connect, rows
from support.generate import instants


@pytest.fixture
def runs(tmp_path):
    folder = tmp_path / "runs"
    (folder / "deeper").mkdir(parents=True)
    files = {
        "b.txt": instants(2),
        "a.txt": instants(1) + "a-1 [000] 0.000001: sched_switch: ?\n",
        "empty": "",
        "junk": "hello\n",
        ".hidden": "",
    }
    for name, text in {**files, "deeper/c[1].txt": instants(3), "../outside.txt": instants(4)}.items():
        (folder / name).write_text(text)
    with zipfile.ZipFile(folder / "two.zip", "w") as archive:
        for name, text in {"y/2.txt": instants(6), "1.txt": instants(5), "note": "hello\n"}.items():
            archive.writestr(name, text)
    os.mkfifo(folder / "fifo")
    (folder / "link").symlink_to("../outside.txt")
    (folder / "lost").symlink_to("nowhere")
    return folder


def listed(db, pattern, columns="events"):
    found = rows(db, f"SELECT path, {columns} FROM traces(?)", str(pattern))
    return [(path.split("runs/")[-1], *others) for path, *others in found]


def test_each_file_is_a_row(runs):
    assert listed(connect(), runs / "*", "events, errors, end_ts, error NOT NULL") == [
        ("a.txt", 2, 1, 1000, 0),
        ("b.txt", 2, 0, 2000, 0),
        ("empty", 0, 0, None, 0),
        ("fifo", None, None, None, 1),
        ("junk", None, None, None, 1),
        ("link", 4, 0, 4000, 0),
        ("lost", None, None, None, 1),
        ("two.zip/1.txt", 5, 0, 5000, 0),
        ("two.zip/y/2.txt", 6, 0, 6000, 0),
    ]
    facts = listed(connect(), runs / "b*", "size, format, start_ts, gaps")
    assert facts == [("b.txt", len(instants(2)), "text", 1000, 0)]


def test_a_join_survives_the_files_that_are_no_traces(runs):
    sql = "SELECT count(*) FROM traces(?) t JOIN thread_slices(t.path) WHERE t.error IS NULL"
    assert rows(connect(), sql, str(runs / "*")) == [(1 + 2 + 4 + 5 + 6,)]


@pytest.mark.parametrize(
    "pattern, expected",
    [
        ("*/*.txt", [("deeper/c[1].txt", 3)]),
        ("deeper/c[1].txt", [("deeper/c[1].txt", 3)]),
        ("[b-z].tx?#0.000002..", [("b.txt#0.000002..", 1)]),
        ("two.zip/1.txt", [("two.zip/1.txt", 5)]),
        ("none*", []),
    ],
)
def test_patterns(runs, pattern, expected):
    assert listed(connect(), runs / pattern) == expected


def test_a_confined_connection_lists_only_what_it_could_open(runs):
    db = connect()
    rows(db, "SELECT ftrace_confine(?)", str(runs))
    assert [name for name, _ in listed(db, "[!t]*")] == ["a.txt", "b.txt", "empty", "junk"]
    for pattern in ["../*", "../*/a.txt", "../outside.txt", runs.parent / "*"]:
        assert listed(db, pattern) == []
