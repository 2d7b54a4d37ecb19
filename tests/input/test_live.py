"""Traces that are still being written: trace_pipe, other pipes, and files that grow."""

import os
import sqlite3
import threading

import pytest
from support import connect, one, rows
from support.generate import line, switch

PATIENCE = 30


def events(first, count):
    """Event N is at N microseconds, on CPU N % 2, and every third has the name `third`."""
    return "".join(
        line(7 + n % 2, n % 2, n, f"{'other' if n % 3 else 'third'}: n={n}", comm=f"task{n % 2}")
        for n in range(first, first + count)
    )


class Pipe:
    """A FIFO whose writer stays, so that it never ends. A query that hangs on it is interrupted."""

    def __init__(self, path):
        os.mkfifo(path)
        self.path = str(path)
        self.descriptor = os.open(path, os.O_RDWR)
        self.connection = connect()
        self.watchdog = threading.Timer(PATIENCE, self.connection.interrupt)
        self.watchdog.start()

    def write(self, text):
        os.write(self.descriptor, text.encode())

    def write_soon(self, text):
        threading.Timer(0.3, self.write, [text]).start()

    def rows(self, sql):
        return rows(self.connection, sql, self.path)

    def close(self):
        self.watchdog.cancel()
        self.connection.close()
        os.close(self.descriptor)


@pytest.fixture
def trace_pipe(tmp_path):
    pipe = Pipe(tmp_path / "trace_pipe")
    yield pipe
    pipe.close()


@pytest.fixture(params=["trace_pipe", "relay"])
def any_pipe(request, tmp_path):
    pipe = Pipe(tmp_path / request.param)
    yield pipe
    pipe.close()


def test_a_limit_returns_once_its_last_row_has_arrived(any_pipe):
    any_pipe.write(events(1, 4))
    any_pipe.write_soon(events(5, 6))
    found = any_pipe.rows("SELECT id, ts, cpu, tid, args ->> 'n' FROM events(?) LIMIT 10")
    assert found == [(n, n * 1000, n % 2, 7 + n % 2, n) for n in range(1, 11)]


def test_a_read_that_id_bounds_can_be_grouped(any_pipe):
    any_pipe.write(events(1, 9))
    sql = "SELECT name, count(*) FROM events(?) WHERE id <= 5 GROUP BY name"
    assert any_pipe.rows(sql) == [("other", 4), ("third", 1)]


def test_a_query_may_start_before_anything_is_written(any_pipe):
    any_pipe.write_soon(events(1, 1))
    assert any_pipe.rows("SELECT payload FROM events(?) LIMIT 1") == [("n=1",)]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("name = 'third'", [3, 6]),
        ("name IN ('third', 'none') AND cpu = 0", [6, 12]),
        ("tid = 8", [1, 3]),
        ("ts > 9000", [10, 11]),
        ("id > 4", [5, 6]),
        ("payload LIKE 'n=1_'", [10, 11]),
        ("args ->> 'n' >= 11", [11, 12]),
    ],
)
def test_filters(any_pipe, condition, expected):
    any_pipe.write(events(1, 12))
    assert any_pipe.rows(f"SELECT id FROM events(?) WHERE {condition} LIMIT 2") == [(n,) for n in expected]


def test_trace_pipe_names_threads_by_their_lines(trace_pipe):
    trace_pipe.write(events(1, 6))
    cursor = trace_pipe.connection.execute("SELECT * FROM events(?) LIMIT 2", [trace_pipe.path])
    column = [name for name, *_ in cursor.description].index("thread_name")
    assert [row[column] for row in cursor] == ["task1", "task0"]
    trace_pipe.write(events(1, 6))
    assert trace_pipe.rows("SELECT id FROM events(?) WHERE thread_name = 'task0' LIMIT 2") == [(2,), (4,)]


def test_each_query_of_trace_pipe_gets_what_has_not_been_read(trace_pipe):
    trace_pipe.write(events(1, 3))
    assert trace_pipe.rows("SELECT id, payload FROM events(?) LIMIT 2") == [(1, "n=1"), (2, "n=2")]
    trace_pipe.write(events(4, 3))
    assert trace_pipe.rows("SELECT id, payload FROM events(?) LIMIT 2") == [(1, "n=4"), (2, "n=5")]


@pytest.mark.parametrize("any_pipe", ["relay"], indirect=True)
def test_a_second_query_of_another_pipe_sees_the_same_ids_and_reads_on(any_pipe):
    any_pipe.write(events(1, 3))
    assert any_pipe.rows("SELECT id, payload FROM events(?) LIMIT 2") == [(1, "n=1"), (2, "n=2")]
    any_pipe.write(events(4, 3))
    assert any_pipe.rows("SELECT payload FROM events(?) LIMIT 6") == [(f"n={n}",) for n in range(1, 7)]
    assert any_pipe.rows("SELECT payload FROM events(?) WHERE id = 5") == [("n=5",)]


def test_half_a_line_waits_for_the_rest(any_pipe):
    text = events(1, 1) + events(123, 1)
    any_pipe.write(text[:-2])
    any_pipe.write_soon(text[-2:])
    assert any_pipe.rows("SELECT payload FROM events(?) LIMIT 2") == [("n=1",), ("n=123",)]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM cpu_slices(?)",
        "SELECT * FROM trace_info(?)",
        "SELECT * FROM reclaim_stalls(?)",
        "SELECT * FROM events(?) ORDER BY ts DESC LIMIT 1",
        "SELECT id FROM events(?) ORDER BY payload LIMIT 1",
        "SELECT * FROM events(?1) a JOIN events(?1) b ON b.tid = a.tid ORDER BY b.ts DESC",
        "SELECT ftrace_open(?)",
    ],
)
def test_what_needs_the_whole_trace_says_how_to_record_it(trace_pipe, sql):
    trace_pipe.write(events(1, 3))
    with pytest.raises(sqlite3.OperationalError, match=r"timeout \d+ cat "):
        trace_pipe.rows(sql)
    trace_pipe.write(events(4, 1))
    assert trace_pipe.rows("SELECT id FROM events(?) LIMIT 1") == [(1,)]


def test_a_wait_can_be_interrupted_and_taken_up_again(any_pipe):
    any_pipe.write(events(1, 1))
    threading.Timer(0.3, any_pipe.connection.interrupt).start()
    with pytest.raises(sqlite3.OperationalError, match="interrupted"):
        any_pipe.rows("SELECT id FROM events(?) LIMIT 2")
    any_pipe.write(events(2, 1))
    assert any_pipe.rows("SELECT payload FROM events(?) WHERE ts = 2000 LIMIT 1") == [("n=2",)]


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def test_a_scan_reads_what_was_there_when_it_began(tmp_path):
    path, count = tmp_path / "growing", 30_000
    path.write_text(events(1, count))
    connection = connect()
    cursor = connection.execute("SELECT payload FROM events(?)", [str(path)])
    assert cursor.fetchone() == ("n=1",)
    append(path, events(count + 1, count))
    assert cursor.fetchall() == [(f"n={n}",) for n in range(2, count + 1)]
    assert one(connection, "SELECT count(*) FROM events(?)", str(path)) == 2 * count


def test_a_line_that_was_half_written_when_a_scan_began_is_left_out(tmp_path):
    path, count = tmp_path / "growing", 30_000
    text = events(1, count)
    path.write_text(text[:-3])
    connection = connect()
    cursor = connection.execute("SELECT payload FROM events(?)", [str(path)])
    cursor.fetchone()
    append(path, text[-3:])
    assert cursor.fetchall() == [(f"n={n}",) for n in range(2, count)]
    assert one(connection, "SELECT payload FROM events(?) WHERE id = ?", str(path), count) == f"n={count}"


def test_an_import_of_a_file_that_grows_meanwhile(tmp_path):
    path, count = tmp_path / "growing", 60_000
    text = "".join(line(1 + n % 2, 0, n, switch(1 + n % 2, "S", 2 - n % 2)) for n in range(count))
    path.write_text(text[:-2])
    connection = connect()
    connection.create_function(
        "grow", 1, lambda _: append(path, text[-2:] + line(1, 0, count, switch(1, "S", 2)))
    )
    # The first scan opens the file, and the statement keeps that version of it for the import.
    opened = "SELECT grow(ts) FROM events(?1) LIMIT 1"
    query = f"SELECT count(*), min(priority) FROM ({opened}) CROSS JOIN cpu_slices(?1)"
    assert rows(connection, query, str(path)) == [(count - 1, 120)]
    assert one(connection, "SELECT count(*) FROM cpu_slices(?)", str(path)) == count + 1


@pytest.mark.parametrize("pause_at", [14, 40, 90])
def test_a_pause_in_a_pipe_does_not_change_how_its_text_is_read(pause_at):
    """Only the header tells that Perfetto's traceconv wrote this, and so that the device is 8,1."""
    header = "# tracer: nop\n#\n# entries-in-buffer/entries-written: 30624/30624   #P:4\n"
    issue = "block_rq_issue: dev=2049 sector=8 nr_sector=8 bytes=4096 rwbs=WS comm=task cmd="
    content = (header + line(1, 0, 1, issue, flags="....")).encode()
    reading, writing = os.pipe()
    os.write(writing, content[:pause_at])
    threading.Timer(0.2, lambda: (os.write(writing, content[pause_at:]), os.close(writing))).start()
    assert one(connect(f"/dev/fd/{reading}"), "SELECT track FROM async_slices") == "8,1"
    os.close(reading)
