"""Paths that end in #FROM..TO."""

import os
import sqlite3
import threading
import zipfile

import pytest
from support import FIXTURES, SANITIZED, connect, one, quoted, rows, run_tool, shell
from support.dat_writer import Dat
from support.generate import line

EVENTS = "SELECT ts, cpu, tid, name, payload, line FROM events(?)"
RECORDINGS = [
    "linux-6.12/tgid.txt",
    "linux-6.12/trace.dat",
    *(
        str(min((FIXTURES / folder).glob(pattern)).relative_to(FIXTURES))
        for folder, pattern in [("linux-7.2-perfetto", "*.pftrace*"), ("linux-7.2-perf-data", "perf.data*")]
    ),
]


def window(db, path, first, last):
    return one(db, "SELECT ftrace_window(?, ?, ?)", str(path), first, last)


def ticks(microseconds, cpu=0):
    return "".join(line(7, cpu, at, f"tick: at={at}") for at in microseconds)


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_window_has_the_events_and_slices_of_its_time(name):
    db, path = connect(), str(FIXTURES / name)
    whole = rows(db, EVENTS, path)
    first, last = whole[len(whole) // 3][0], whole[len(whole) // 2][0]
    part = window(db, path, first, last)
    inside = [row for row in whole if first <= row[0] < last]
    assert rows(db, EVENTS, part) == inside
    assert one(db, "SELECT ftrace_open(?)", part) == len(inside)
    assert rows(db, "SELECT min(id), max(id) FROM events") == [(1, len(inside))]
    assert one(db, "SELECT count(*) FROM sched_switch") == sum(row[3] == "sched_switch" for row in inside)
    slices = "SELECT ts, dur, tid FROM cpu_slices(?) WHERE ts >= ? AND end_ts < ? AND NOT unfinished"
    assert rows(db, slices, part, first, last) == rows(db, slices, path, first, last) != []
    assert rows(db, "SELECT * FROM import_errors WHERE kind = 'unmatched_end'") == []
    assert one(db, "SELECT ftrace_open(?)", window(db, path, first, first)) == 0


def test_names_from_a_list_of_processes_are_kept():
    db, path = connect(), str(FIXTURES / RECORDINGS[2])
    names = "SELECT pid, name FROM processes(?) WHERE pid = 1"
    end = one(db, "SELECT max(ts) FROM events(?)", path)
    assert rows(db, names, window(db, path, end - 1000, None)) == rows(db, names, path) != []


def test_the_syntax(tmp_path):
    db = connect()
    assert window(db, "a", 1_200_000_000_000, 1_210_500_000_000) == "a#1200..1210.5"
    assert window(db, "a", None, 1) == "a#..0.000000001" and window(db, "a", -5, None) == "a#.."
    assert window(db, "a#2..4", 1_000_000_000, 3_000_000_000) == "a#2..3"
    (tmp_path / "t#1").write_text(ticks([1_000_000, 2_000_000, 3_000_000]))
    (tmp_path / "t#1#..2").write_text(ticks(range(5)))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(tmp_path / "t#1", "t")
    counts = {"t#1#2..": 2, "t#1#..2.0": 1, "t#1#..": 3, "t#1#..2": 5, "a.zip#2..": 2, "a.zip/t#3..": 1}
    assert {name: one(db, "SELECT ftrace_open(?)", f"{tmp_path}/{name}") for name in counts} == counts
    for sql in ["SELECT ftrace_open(? || '#3..2')", "SELECT ftrace_window(?, 3, 2)"]:
        with pytest.raises(sqlite3.OperationalError, match="ends before it starts"):
            rows(db, sql, f"{tmp_path}/t#1")


PADDING = "x" * 2000


def large(microseconds, cpu=0):
    """10,000 of these lines are too many to be read whole."""
    return "".join(line(7, cpu, at, f"tick: at={at} padding={PADDING}") for at in microseconds)


@pytest.mark.parametrize("shape", ["in order", "two CPUs", "a short file first", "a short file last", "zstd"])
def test_a_large_text_is_read_in_part(tmp_path, shape):
    short = ticks([1, 6001, 6002, 9999], cpu=1)
    text = {
        "two CPUs": large(range(0, 10_000, 2)) + large(range(1, 10_000, 2), cpu=1),
        "a short file first": short + large(range(10_000)),
        "a short file last": large(range(10_000)) + short,
    }.get(shape) or large(range(6005)) + "junk\n" + large(range(6005, 10_000))
    path, db = tmp_path / "trace", connect()
    path.write_bytes(run_tool(["zstd", "-c"], input=text.encode()) if shape == "zstd" else text.encode())
    lines = list(enumerate(text.splitlines(), 1))
    inside = [number for number, it in lines if " 0.0060" in it]
    part = f"{path}#0.006..0.0061"
    assert one(db, "SELECT count(*) FROM events(?) WHERE line = ?", part, inside[0]) == 1
    assert rows(db, "SELECT line FROM events(?)", part) == [(number,) for number in inside]
    junk = rows(connect(part), "SELECT line FROM import_errors WHERE kind = 'unrecognized_line'")
    assert junk == [(number,) for number, it in lines if it == "junk"]


def test_only_a_loss_that_may_lie_in_the_window_counts(tmp_path):
    dat = Dat()
    for cpu, lost_before in [(0, 1), (1, 6), (2, 7)]:
        for second in range(10):
            dat.mark(second * 10**9, "x", cpu=cpu, lost=10**cpu if second == lost_before else None)
    db = connect(f"{dat.write(tmp_path / 'trace.dat')}#3..5.5")
    assert rows(db, "SELECT message FROM import_errors") == [("CPU 1 lost 10 events",)]


def test_two_windows_of_one_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[ticks(range(10))]).start()
    db = connect()
    assert one(db, "SELECT ftrace_open(?)", f"{tmp_path}/pipe#..0.000003") == 3
    assert one(db, "SELECT ftrace_open(?)", f"{tmp_path}/pipe#0.000003..") == 7


@pytest.mark.skipif(SANITIZED, reason="ASan cannot start under a limit on address space")
def test_a_window_fits_where_the_whole_does_not(tmp_path):
    path = tmp_path / "trace"
    path.write_text("".join(line(7, 0, at, f"print: I|7|{at}{PADDING}") for at in range(30_000)))
    limited = ["sh", "-c", 'ulimit -v 80000 && FTRACE_THREADS=1 exec "$@"', "sh"]
    ran = shell(
        f"SELECT ftrace_open({quoted(path)} || '#..0.001'); SELECT ftrace_open({quoted(path)});", limited
    )
    assert ran.stdout == "1000\n" and f"as in '{path}#FROM..TO'" in ran.stderr
