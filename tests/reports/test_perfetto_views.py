"""The views under Perfetto's names, against our own tables and a trace worked out by hand."""

import json
import re
import sqlite3
from collections import Counter

import pytest
from support import FIXTURES, connect, one, rows
from support.generate import line, random_trace, switch
from support.perfetto_writer import packet

VIEWS = sorted(
    "thread process sched sched_slice thread_state slice track thread_track process_track counter counter_track"
    " cpu_counter_track process_counter_track trace_bounds cpu_track gpu_counter_track slices instant thread_slice"
    " process_slice ftrace_event android_logs perf_sample actual_frame_timeline_slice expected_frame_timeline_slice"
    " android_startups android_binder_txns android_monitor_contention".split()
)
LOOKUPS = ["args", "ancestor_slice", "descendant_slice"]
ANDROID = FIXTURES / "cookbook/android.txt"
CREATE = "SELECT ftrace_perfetto_views()"
DUR = "iif(unfinished, -1, dur)"


def with_views(trace):
    connection = connect(trace)
    rows(connection, CREATE)
    return connection


def temporary_views(connection):
    return [
        name
        for (name,) in rows(connection, "SELECT name FROM sqlite_temp_schema WHERE type = 'view' ORDER BY 1")
    ]


@pytest.fixture(scope="module", params=["tgid.txt", "trace.dat", "invented"])
def connection(request, tmp_path_factory):
    if request.param != "invented":
        return with_views(FIXTURES / "linux-6.12" / request.param)
    path = tmp_path_factory.mktemp("views") / "trace"
    path.write_text(random_trace(5, events=4000, damage=0.01))
    return with_views(path)


SAME_ROWS = {
    "threads": (
        "SELECT utid, tid, t.name, pid, p.name FROM thread t LEFT JOIN process p USING (upid)",
        "SELECT utid, tid, name, pid, process_name FROM threads WHERE tid > 0",
    ),
    "sched": (
        "SELECT ts, dur, cpu, tid, end_state, priority FROM sched JOIN thread USING (utid)",
        f"SELECT ts, {DUR}, cpu, tid, end_state, priority FROM cpu_slices",
    ),
    "states": (
        "SELECT ts, dur, utid, state, cpu, waker_utid, blocked_function FROM thread_state",
        f"SELECT ts, {DUR}, utid, coalesce(raw_state, iif(state = 'Running', state, 'R')), cpu, waker_utid,"
        " blocked_function FROM thread_states WHERE state <> 'Unknown'",
    ),
    "nested slices": (
        "SELECT s.id, ts, dur, s.name, depth, s.parent_id, utid FROM slice s JOIN thread_track t ON t.id = track_id",
        f"SELECT id, ts, {DUR}, name, depth, parent_id, utid FROM thread_slices WHERE tid > 0",
    ),
    "all slices": (
        "SELECT ts, dur, s.name, category FROM slice s JOIN track t ON t.id = track_id WHERE category != 'irq'",
        f"SELECT ts, {DUR}, name, category FROM thread_slices"
        f" UNION ALL SELECT ts, {DUR}, name, category FROM async_slices",
    ),
    "interrupts": (
        "SELECT ts, dur, cpu, s.name GLOB 'IRQ (*)' FROM slice s JOIN cpu_track t ON t.id = track_id",
        f"SELECT ts, {DUR}, cpu, category = 'irq' FROM irq_slices WHERE category IN ('irq', 'softirq')",
    ),
    "ancestors": (
        "SELECT s.id, count(*) FROM slice s JOIN ancestor_slice(s.id) GROUP BY 1",
        "SELECT id, depth FROM thread_slices WHERE depth AND tid > 0",
    ),
    "descendants": (
        "SELECT d.id, count(*) FROM slice s JOIN descendant_slice(s.id) d GROUP BY 1",
        "SELECT id, depth FROM thread_slices WHERE depth AND tid > 0",
    ),
    "args of events": (
        "SELECT ts, int_value FROM ftrace_event JOIN args USING (arg_set_id) WHERE name = 'sched_switch' AND key = 'next_pid'",
        "SELECT ts, next_pid FROM sched_switch",
    ),
    "async markers": (
        "SELECT ts, t.name, upid FROM slice s JOIN process_track t ON t.id = track_id"
        " WHERE category = 'marker' AND s.id NOT IN (SELECT id FROM thread_slices)",
        "SELECT ts, coalesce(track, name), upid FROM async_slices WHERE category = 'marker' AND upid AND tid",
    ),
    "idle states": (
        "SELECT ts, cpu, value FROM counter JOIN cpu_counter_track t ON t.id = track_id WHERE name = 'cpuidle'",
        "SELECT ts, cpu, value & 0xFFFFFFFF FROM counters WHERE name = 'cpu_idle'",
    ),
    "process counters": (
        "SELECT ts, name, upid, value FROM counter JOIN process_counter_track t ON t.id = track_id",
        "SELECT ts, name, upid, value FROM counters WHERE upid",
    ),
    "all counters": (
        "SELECT ts FROM counter JOIN counter_track t ON t.id = track_id",
        "SELECT ts FROM counters",
    ),
    "bounds": (
        "SELECT start_ts FROM trace_bounds UNION ALL SELECT end_ts FROM trace_bounds",
        "SELECT value FROM trace_info WHERE name IN ('start_ts', 'end_ts')",
    ),
}


@pytest.mark.parametrize("subject", SAME_ROWS)
def test_a_view_has_the_rows_of_our_table(connection, subject):
    theirs, ours = (Counter(rows(connection, sql)) for sql in SAME_ROWS[subject])
    assert ours and theirs == ours


def test_extract_arg_gives_each_arg(connection):
    args = rows(connection, "SELECT args FROM thread_slices UNION ALL SELECT args FROM async_slices")
    for key in "nr_reclaimed", "gfp", "cookie", "device":
        expected = [(json.loads(text).get(key),) for (text,) in args]
        assert set(expected) > {(None,)}
        assert (
            rows(
                connection,
                "SELECT EXTRACT_ARG(arg_set_id, ?) FROM slice WHERE category != 'irq' ORDER BY id",
                key,
            )
            == expected
        )
    nothing = "SELECT extract_arg(NULL, 'gfp'), extract_arg(1, NULL), extract_arg(0, 'a'), extract_arg(1 << 40, 'a')"
    assert rows(connection, nothing) == [(None,) * 4]


def test_the_bounds_are_functions_too(connection):
    assert rows(connection, "SELECT trace_start(), trace_end(), trace_dur()") == rows(
        connection, "SELECT min(ts), max(ts), max(ts) - min(ts) FROM events"
    )


def test_device_counters_have_perfettos_names():
    names = rows(with_views(FIXTURES / "families/devices.txt"), "SELECT name FROM counter_track")
    assert {("mem.ion",), ("mem.ion.system",), ("mem.dma_heap",), ("pll0 State",), ("gpufreq",)} < set(names)


def test_extract_arg_gives_a_track_events_annotations(tmp_path):
    track = packet((60, [(1, 1), (4, [(1, 10), (2, 11)])]))
    box = (4, [(10, "box"), (11, [(10, "sides"), (12, [(5, 1.5)]), (12, [(2, 1)])])])
    begin = [(9, 1), (11, 1), (22, "gfx"), (23, "draw"), box, (4, [(10, "layer.name"), (6, "bar")])]
    end = [(9, 2), (11, 1), (4, [(10, "pixel_count"), (4, -7)])]
    (tmp_path / "trace").write_bytes(track + packet((11, begin), ts=100) + packet((11, end), ts=200))
    connection = with_views(tmp_path / "trace")
    expected = {"debug.box.sides[0]": 1.5, "debug.box.sides[1]": 1, "debug.layer.name": "bar"}
    expected |= {"debug.pixel_count": -7, "category": "gfx", "debug.box": None, "begin": None, 'a["': None}
    assert {
        key: one(connection, "SELECT extract_arg(arg_set_id, ?) FROM slice", key) for key in expected
    } == expected


def test_extract_arg_stays_with_the_trace_of_its_statement():
    connection = with_views(FIXTURES / "linux-6.12/tgid.txt")
    sql = "SELECT extract_arg(arg_set_id, 'nr_reclaimed') FROM slice WHERE name = 'direct reclaim'"
    expected, running = rows(connection, sql), connection.execute(sql)
    rows(connection, "SELECT ftrace_open(?)", str(FIXTURES / "linux-7.2-families/reclaim.txt.zst"))
    assert running.fetchall() == expected != rows(connection, sql)


@pytest.mark.parametrize(
    "sql",
    [
        "slice s JOIN thread_track k ON s.track_id = k.id JOIN thread t USING (utid) WHERE t.name = 'a'",
        "thread t JOIN thread_track k USING (utid) JOIN slice s ON s.track_id = k.id WHERE s.name = 'a'",
        "sched JOIN thread USING (utid) JOIN process p USING (upid) WHERE p.name = 'a'",
        "counter c JOIN cpu_counter_track k ON c.track_id = k.id WHERE k.name = 'cpufreq'",
        "slice s JOIN slice p ON p.id = s.parent_id WHERE s.dur > 16000000",
        "thread_state JOIN thread USING (utid) WHERE tid = 7 AND state = 'D'",
    ],
)
def test_every_table_of_a_typical_query_is_searched(sql):
    plan = [row[3] for row in rows(with_views(None), f"EXPLAIN QUERY PLAN SELECT count(*) FROM {sql}")]
    assert plan and all(re.search(r"VIRTUAL TABLE INDEX \d+:.*[=>]", step) for step in plan), plan


def test_letters_and_names_worked_out_by_hand(tmp_path):
    script = [
        (0, 1, switch(0, "R", 7)),
        (7, 2, "cpu_frequency: state=800000 cpu_id=1"),
        (7, 2, "clock_set_rate: ddr state=200 cpu_id=0"),
        (7, 3, switch(7, "D|K", 8)),
        (8, 5, "sched_waking: comm=task pid=7 prio=120 target_cpu=000"),
        (8, 8, switch(8, "R+", 7)),
        (7, 12, switch(7, "D|N", 8)),
    ]
    (tmp_path / "trace").write_text("".join(line(tid, 0, at, event) for tid, at, event in script))
    connection = with_views(tmp_path / "trace")
    states = (
        "SELECT state, dur, irq_context FROM thread_state JOIN thread USING (utid) WHERE tid = 7 ORDER BY ts"
    )
    assert rows(connection, states) == [
        ("Running", 2000, None),
        ("DK", 2000, None),
        ("R", 3000, 0),
        ("Running", 4000, None),
        ("I", -1, None),
    ]
    assert rows(connection, "SELECT end_state FROM sched_slice") == [("DK",), ("R+",), ("I",), (None,)]
    assert rows(
        connection, "SELECT name, typeof(value) FROM counter JOIN counter_track t ON t.id = track_id"
    ) == [
        ("cpufreq", "real"),
        ("ddr Frequency", "real"),
    ]


def test_the_views_follow_the_current_trace_past_the_users_tables(tmp_path):
    connection = connect()
    connection.executescript("CREATE TABLE threads (x); CREATE TEMP TABLE counters (x)")
    assert one(connection, CREATE) == one(connection, CREATE) == len(VIEWS + LOOKUPS)
    assert temporary_views(connection) == VIEWS
    for sql in "SELECT * FROM slice", "SELECT extract_arg(1, 'gfp')":
        with pytest.raises(sqlite3.OperationalError, match="ftrace_open"):
            rows(connection, sql)
    for tid in 7, 8:
        (tmp_path / str(tid)).write_text(line(0, 0, 1, switch(0, "R", tid)))
        rows(connection, "SELECT ftrace_open(?)", str(tmp_path / str(tid)))
        assert rows(connection, "SELECT tid FROM thread") == [(tid,)]
    connection.execute("DROP VIEW slice")
    rows(connection, CREATE)
    assert all(rows(connection, f"SELECT count(*) FROM {view}") for view in VIEWS)


@pytest.mark.parametrize(
    "taken",
    [
        "CREATE TABLE Track (x)",
        "CREATE TEMP TABLE track (x)",
        "CREATE VIEW track AS SELECT 1",
        "ATTACH ':memory:' AS other; CREATE TABLE other.track (x)",
        "CREATE TEMP TABLE own (x); CREATE INDEX track ON own (x)",
    ],
)
def test_nothing_is_created_if_a_name_is_taken(taken):
    connection = connect()
    connection.executescript(taken)
    with pytest.raises(sqlite3.OperationalError, match="already an? (table or view|index) named track"):
        rows(connection, CREATE)
    assert temporary_views(connection) == []


def test_binders_slices_nest_with_markers():
    found = rows(
        with_views(ANDROID),
        "SELECT s.name, s.thread_name, s.depth, p.name FROM thread_slice s LEFT JOIN slice p ON p.id = s.parent_id"
        " WHERE s.name GLOB 'binder*' OR s.name GLOB 'AIDL*' ORDER BY s.ts",
    )
    assert found == [
        ("binder transaction", "m.example.notes", 1, "bindApplication"),
        ("binder reply", "binder:1000_1", 0, None),
        ("AIDL::java::IPackageManager::getPackageInfo::server", "binder:1000_1", 1, "binder reply"),
    ]


def test_the_standard_librarys_tables():
    connection = with_views(ANDROID)
    assert rows(connection, "SELECT package, startup_type, dur FROM android_startups") == [
        ("com.example.notes", "cold", 680_000_000)
    ]
    assert rows(
        connection,
        "SELECT client_dur, server_process, s.name, s.dur FROM android_binder_txns JOIN slice s ON s.id = binder_reply_id",
    ) == [(334_000_000, "system_server", "binder reply", 332_000_000)]
    assert rows(
        connection,
        "SELECT blocking_method, blocked_src, blocking_tid, waiter_count FROM android_monitor_contention",
    ) == [("void com.example.pm.Settings.write()", "Settings.java:31", 1002, 0)]


def test_frames_are_in_perfettos_words():
    connection = with_views(FIXTURES / "cookbook/frames.pftrace")
    sql = "SELECT jank_type, jank_tag FROM actual_frame_timeline_slice WHERE present_type = 'Late Present' ORDER BY dur DESC"
    assert rows(connection, sql) == [
        ("App Deadline Missed", "Self Jank"),
        ("Buffer Stuffing", "Buffer Stuffing"),
    ]


def test_an_instant_on_a_track_belongs_to_the_process_that_it_names(tmp_path):
    (tmp_path / "trace").write_text(
        "".join(line(pid, 0, pid, f"tracing_mark_write: N|{pid}|bell|ring") for pid in (5, 6))
    )
    sql = "SELECT pid, track_name FROM process_slice ORDER BY ts"
    assert rows(with_views(tmp_path / "trace"), sql) == [(5, "bell"), (6, "bell")]


def test_polled_counters_alone_have_bounds(tmp_path):
    (tmp_path / "trace").write_bytes(b"".join(packet((7, [(1, [(1, 1), (2, 9)])]), ts=ts) for ts in (10, 70)))
    assert rows(with_views(tmp_path / "trace"), "SELECT *, trace_dur() FROM trace_bounds") == [(10, 70, 60)]


def test_str_split_and_percentile():
    connection = with_views(None)
    assert [one(connection, "SELECT STR_SPLIT('a::::b', '::', ?)", n) for n in range(4)] == [
        "a",
        "",
        "b",
        None,
    ]
    assert one(connection, "SELECT PERCENTILE(value, 25) FROM json_each('[10, 20, 30]')") == 15
    with pytest.raises(sqlite3.OperationalError, match="separator"):
        rows(connection, "SELECT STR_SPLIT('a', '', 0)")


def test_the_bounds_are_on_the_current_clock():
    connection = connect()
    rows(
        connection,
        "SELECT ftrace_open(?, 'realtime')",
        str(FIXTURES / "linux-7.2-perfetto/compact.pftrace.zst"),
    )
    rows(connection, "SELECT ftrace_perfetto_views()")
    bounds = rows(connection, "SELECT start_ts, end_ts FROM trace_bounds")
    assert rows(connection, "SELECT trace_start(), trace_end()") == bounds and bounds[0][0] > 10**18
