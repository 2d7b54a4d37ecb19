"""Real output of perf script and of the kernel's options, and where a text trace starts and ends."""

import re
import sqlite3
from collections import Counter

import pytest
from support import FIXTURES, connect, fixture_bytes, one, opened, rows
from support.generate import line, switch

PERF_SCRIPT = "linux-7.2-perf-data/perf-script-part.txt.zst"
PERF_LINE = re.compile(r" *(.*?) +(-?\d+) \[(\d+)\] +(\d+)\.(\d+): +(\d+ +)?(\S+): ?(.*)")
PERF_FRAME = re.compile(r"\t *[0-9a-f]+ (.*?)(?:\+0x[0-9a-f]+)? \((.*)\)")


def frame_name(symbol, file):
    if symbol != "[unknown]":
        return symbol
    return file if file.startswith("[") else f"[{file.rpartition('/')[2]}]"


def perf_events(fixture):
    """(ts, cpu, name, payload, period, stack) of each, read with no help from the extension."""
    events = []
    for text in filter(None, fixture_bytes(fixture).decode().split("\n")):
        if frame := PERF_FRAME.fullmatch(text):
            if events[-1][-1] or not frame[1].startswith(("perf_trace_", "__traceiter_")):
                events[-1][-1].insert(0, frame_name(*frame.groups()))
            continue
        _, _, cpu, seconds, fraction, period, name, payload = PERF_LINE.fullmatch(text).groups()
        payload = re.sub(r" ffffffff\w{8} \S+ \(\S+\)$", "", payload).strip() or None
        ts, name = int(seconds + fraction.ljust(9, "0")), name.partition("/")[0].rpartition(":")[2]
        events.append((ts, int(cpu), name, payload, period and int(period), []))
    return [(*event, ";".join(frames) or None) for *event, frames in events]


@pytest.mark.parametrize("fixture", [PERF_SCRIPT, "linux-7.2-perf-data/perf-sched-script-part.txt.zst"])
def test_perf_script_gives_every_event_with_its_call_chain(fixture):
    connection = connect(FIXTURES / fixture)
    expected = [(*event[:4], event[5]) for event in perf_events(fixture)]
    assert rows(connection, "SELECT ts, cpu, name, rtrim(payload), stack FROM events") == expected
    assert one(connection, "SELECT value FROM trace_info WHERE name = 'errors'") == 0


def test_perf_scripts_samples_and_reclaims():
    connection, events = connect(FIXTURES / PERF_SCRIPT), perf_events(PERF_SCRIPT)
    samples = [(ts, cpu, name, period, stack) for ts, cpu, name, _, period, stack in events if period]
    assert samples
    assert rows(connection, "SELECT ts, cpu, name, period, stack FROM samples") == samples
    reclaims = [(event[0], event[5]) for event in events if event[2] == "mm_vmscan_direct_reclaim_begin"]
    assert reclaims
    assert rows(connection, "SELECT ts, stack FROM reclaim_stalls ORDER BY ts") == reclaims


@pytest.mark.parametrize(
    "fixture", ["linux-7.2-last-boot/trace.txt.zst", "linux-7.2-graph/function-args.txt.zst"]
)
def test_every_line_of_a_last_boot_and_of_functions_with_arguments_is_an_event(fixture):
    names = Counter(
        "function" if "<-" in body else "unknown" if body.startswith("UNKNOWN") else body.partition(":")[0]
        for body in re.findall(r"\.\d{6}: (.*)", fixture_bytes(fixture).decode())
    )
    connection = connect(FIXTURES / fixture)
    assert dict(rows(connection, "SELECT name, count(*) FROM events GROUP BY 1")) == names
    assert one(connection, "SELECT value FROM trace_info WHERE name = 'errors'") == 0


def test_a_last_boots_args_are_numbers():
    fixture = "linux-7.2-last-boot/trace.txt.zst"
    tids = re.findall(r"next_pid=\w+ \((\d+)\)", fixture_bytes(fixture).decode())
    found = rows(
        connect(FIXTURES / fixture), "SELECT args ->> 'next_pid' FROM events WHERE name = 'sched_switch'"
    )
    assert found == [(int(tid),) for tid in tids] != []


EVENT = line(1, 0, 1, switch(1, "S", 2))
MARKER = line(1, 0, 1, "tracing_mark_write: I|1|name")


@pytest.mark.parametrize("start", ["# tracer: nop\n" + EVENT, EVENT], ids=["header", "event"])
def test_a_million_lines_may_come_before_the_trace(tmp_path, start):
    assert one(opened(tmp_path, "y\n" * 999 + "\n" * 999_001 + start), "SELECT count(*) FROM events") == 1
    with pytest.raises(sqlite3.OperationalError, match="no trace.*1,000,000 lines"):
        opened(tmp_path, "y\n" * 1000 + "\n" * 999_001 + start)


@pytest.mark.parametrize("extra", [0, 1])
def test_256_mib_may_come_before_the_trace(tmp_path, extra):
    with (tmp_path / "trace").open("wb") as file:
        file.write(b"a long line\n" * 10_000)
        file.seek((256 << 20) + extra - 1)
        file.write(b"\n" + EVENT.encode())
    if extra:
        with pytest.raises(sqlite3.OperationalError, match="no trace.*256 MiB"):
            connect(tmp_path / "trace")
    else:
        assert one(connect(tmp_path / "trace"), "SELECT count(*) FROM events") == 1


@pytest.mark.parametrize("last", [EVENT, MARKER, MARKER + "second line\n"])
def test_an_excerpt_without_its_last_newline_is_whole(tmp_path, last):
    header = "# entries-in-buffer/entries-written: 900/900   #P:1\n"
    for start, problems in (("", []), (header, [("warning", "missing_newline")])):
        connection = opened(tmp_path, start + EVENT + last[:-1])
        assert rows(connection, "SELECT severity, kind FROM import_errors") == problems
        assert one(connection, "SELECT payload FROM events WHERE id = 2") == last[:-1].split(": ", 2)[2]


def test_a_torn_line_never_becomes_part_of_the_marker_before_it(tmp_path):
    for size in range(EVENT.index("task") + 1, EVENT.index("next_pid")):
        connection = opened(tmp_path, MARKER + EVENT[:size])
        assert rows(connection, "SELECT line, kind FROM import_errors") == [(2, "truncated_input")], size
        assert one(connection, "SELECT name FROM thread_slices") == "name"


@pytest.mark.parametrize("blank", ["\N{NO-BREAK SPACE}".encode(), "\N{EM SPACE}".encode(), b"\xa0", b"\v"])
def test_an_event_whose_blanks_were_replaced_is_no_part_of_the_marker_before_it(tmp_path, blank):
    connection = opened(tmp_path, MARKER.encode() + EVENT.encode().replace(b" ", blank) + EVENT.encode())
    assert rows(connection, "SELECT line, kind FROM import_errors") == [(2, "unrecognized_line")]
    assert one(connection, "SELECT name FROM thread_slices") == "name"


@pytest.mark.parametrize("more", ["step-3 完了 [0/5]", "GPU-1温度[000]=45", "took 0.123456:次 phase: x"])
def test_a_marker_may_go_on_in_any_script(tmp_path, more):
    connection = opened(tmp_path, MARKER + more + "\n" + EVENT)
    assert rows(connection, "SELECT kind FROM import_errors") == []
    assert one(connection, "SELECT payload FROM events WHERE id = 1").endswith("name\n" + more)


def test_a_torn_frame_is_reported(tmp_path):
    connection = opened(
        tmp_path, "a 1 1.000001: 1 cycles: \n\tffffffff81000010 inner+0x1 (/k)\n\tffffffff81000020 out"
    )
    assert rows(connection, "SELECT line, kind FROM import_errors") == [(3, "truncated_input")]
    assert one(connection, "SELECT stack FROM samples") == "inner"


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_a_file_without_its_last_newline_may_be_joined_to_one_with_a_header(tmp_path, newline):
    lines = fixture_bytes("linux-6.12/tgid.txt").replace(b"\n", newline).splitlines(keepends=True)
    header = [text for text in lines if text.startswith(b"#")]
    events = lines[len(header) :]
    last_of_each = {text.split(b": ")[1]: number for number, text in enumerate(events[:3000]) if number > 5}
    assert len(last_of_each) > 10
    sql = "SELECT ts, name, payload FROM events ORDER BY ts DESC"
    for number in last_of_each.values():
        first = b"".join(events[number - 3 : number + 1])
        second = b"".join(header + events[number + 1 : number + 4])
        whole = opened(tmp_path, first + second)
        expected = rows(whole, sql), rows(whole, "SELECT kind FROM import_errors")
        joined = opened(tmp_path, first.removesuffix(newline) + second)
        assert (rows(joined, sql), rows(joined, "SELECT kind FROM import_errors")) == expected


def test_ticks_joined_to_a_function_graph_in_seconds_are_reported(tmp_path):
    ticks, graph = (
        fixture_bytes(f"tracers/{name}.txt.zst") for name in ("counter-clock", "function-graph-abstime-proc")
    )
    sql = "SELECT count(*) FROM import_errors WHERE kind = 'mixed_traces' AND message LIKE '%ticks%'"
    assert [one(opened(tmp_path, text), sql) for text in (ticks, graph, ticks + graph)] == [0, 0, 1]
