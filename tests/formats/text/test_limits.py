"""Text past a limit, or cut short, costs an error row, and the rest of the trace is kept."""

import sqlite3

import pytest
from support import one, opened, rows
from support.generate import line, switch

BLOCK = 128 << 10
FIRST, LAST = line(1, 0, 1, "tracing_mark_write: B|1|kept"), line(1, 0, 9, "own: n=1")


@pytest.mark.parametrize("size", [(1 << 20) + 1, 5 << 20])
def test_a_line_that_is_too_long(tmp_path, size):
    long_line = line(1, 0, 5, "own: n=").rstrip("\n").ljust(size, "7")
    connection = opened(tmp_path, f"{FIRST}{long_line}\n{LAST}")
    assert rows(connection, "SELECT line, kind, length(text) FROM import_errors") == [
        (2, "line_too_long", 4096)
    ]
    assert rows(connection, "SELECT line, payload FROM events ORDER BY ts DESC") == [
        (3, "n=1"),
        (1, "B|1|kept"),
    ]


def test_the_longest_line(tmp_path):
    long_line = line(1, 0, 5, "own: n=").rstrip("\n").ljust(1 << 20, "x")
    connection = opened(tmp_path, f"{FIRST}{long_line}\n{LAST}")
    assert one(connection, "SELECT payload FROM events WHERE line = 2") == long_line[long_line.index("n=") :]


@pytest.mark.parametrize("offset", range(-130, 10, 7))
def test_a_multi_line_marker_across_the_edge_of_a_block(tmp_path, offset):
    lines = line(1, 0, 2, "own: n=1") * 1500
    padding = "#" * (BLOCK + offset - len(lines) - 1) + "\n"
    marker = line(1, 0, 3, "tracing_mark_write: B|1|one\r\ntwo\r\n\r\nthree\r")
    connection = opened(tmp_path, lines + padding + marker + LAST * 3)
    assert one(connection, "SELECT name FROM thread_slices") == "one\ntwo\n\nthree"
    for order in ("id", "id DESC"):
        last = sorted(rows(connection, f"SELECT line, payload FROM events WHERE ts > 2000 ORDER BY {order}"))
        assert last == [(1502, "B|1|one\ntwo\n\nthree"), (1506, "n=1"), (1507, "n=1"), (1508, "n=1")]


def test_errors_past_a_thousand_are_counted(tmp_path):
    connection = opened(tmp_path, LAST + "junk\n" * 400_000 + LAST)
    assert one(connection, "SELECT count(*) FROM import_errors") == 1001
    assert one(connection, "SELECT message FROM import_errors WHERE id = 1001").startswith("399000 more")
    assert one(connection, "SELECT value FROM trace_info WHERE name = 'errors'") == 400_000
    assert rows(connection, "SELECT line FROM events") == [(1,), (400_002,)]


def test_a_million_lines_with_no_trace_are_refused_without_reading_on(tmp_path):
    with pytest.raises(sqlite3.OperationalError, match="no trace"):
        opened(tmp_path, "y\n" * 2_000_000 + FIRST)


def test_lines_that_end_in_cr_alone_are_refused(tmp_path):
    with pytest.raises(sqlite3.OperationalError, match="CR alone"):
        opened(tmp_path, ("# tracer: nop\n" + FIRST + LAST).replace("\n", "\r"))


def test_nesting_past_a_million(tmp_path):
    begin, end, depth = "a-1 [0] 1.0: 0: B|1|\n", "a-1 [0] 2.0: 0: E\n", 1_000_002
    connection = opened(tmp_path, begin * depth + end * (depth - 1))
    assert rows(connection, "SELECT kind, count(*) FROM import_errors") == [("limit_exceeded", 2)]
    assert rows(connection, "SELECT count(*), max(depth), sum(unfinished) FROM thread_slices") == [
        (10**6, 10**6 - 1, 1)
    ]


def test_a_file_cut_anywhere_in_a_line_says_so(tmp_path):
    text = "# entries-in-buffer/entries-written: 3/3   #P:1\n" + LAST + line(1, 0, 10, switch(1, "S", 22))
    for size in range(text.index(LAST) + len(LAST) + 1, len(text)):
        connection = opened(tmp_path, text[:size])
        # Blanks, or a line that is cut inside its last number, could be the end of a pasted excerpt.
        last = text[:size].rpartition("\n")[2]
        kind = "missing_newline" if last.isspace() or "next_prio=1" in last else "truncated_input"
        assert rows(connection, "SELECT line, kind FROM import_errors") == [(3, kind)], last


def test_all_text_is_valid_utf8(tmp_path):
    name = b"caf\xc3"
    content = line(1, 0, 1, switch(1, "S", 2, "@", "@"), "@") + line(
        2, 0, 2, "tracing_mark_write: B|2|k=@ \0!"
    )
    connection = opened(tmp_path, (content + LAST + "@\n").encode().replace(b"@", name))
    repaired = name.decode(errors="replace")
    assert rows(connection, "SELECT comm, thread_name FROM cpu_slices") == [(repaired, repaired)]
    assert one(connection, "SELECT name FROM thread_slices") == f"k={repaired} \ufffd!"
    assert one(connection, "SELECT payload FROM events WHERE id = 2") == f"B|2|k={repaired} \ufffd!"
    assert one(connection, "SELECT args ->> 'prev_comm' FROM events WHERE id = 1") == repaired
    assert one(connection, "SELECT text FROM import_errors") == repaired


@pytest.mark.parametrize(
    "marker",
    ["B|1|x\n" + "y" * (1 << 20) + "y\nz\n", "B|1|" + "y" * (1 << 20) + "\nz\nz\n"],
    ids=["later", "first"],
)
def test_one_line_that_is_too_long_takes_its_whole_marker(tmp_path, marker):
    connection = opened(tmp_path, FIRST + line(1, 0, 5, "tracing_mark_write: " + marker.rstrip()) + LAST)
    assert rows(connection, "SELECT line, kind FROM import_errors") == [(2, "line_too_long")]
    assert rows(connection, "SELECT name FROM thread_slices") == [("kept",)]
