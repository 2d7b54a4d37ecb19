"""Tracepoint tables over time, across traces and at their limits. tests/cases has their values."""

import re
import sqlite3

import pytest
from support import FIXTURES, columns_of, connect, fixture_bytes, one, quoted, rows
from support.generate import line

RECORDED = FIXTURES / "linux-6.12/tgid.txt"
SWITCH = re.compile(r" (\d+)\.(\d{6}): sched_switch: .* prev_state=(\S+) ==> .* next_pid=(\d+) ")


@pytest.fixture
def write(tmp_path):
    def written(name, *bodies):
        path = tmp_path / name
        path.write_text("".join(f"a-1 [000] ..... 1.{i:06}: {body}\n" for i, body in enumerate(bodies)))
        return path

    return written


def switches():
    found = SWITCH.findall(fixture_bytes("linux-6.12/tgid.txt").decode())
    return [(int(whole + micros) * 1000, state, int(pid)) for whole, micros, state, pid in found]


def test_a_table_has_what_the_lines_say():
    assert rows(connect(RECORDED), "SELECT ts, prev_state, next_pid FROM sched_switch") == switches()


@pytest.mark.parametrize("name", ["tgid.txt", "trace.dat"])
def test_a_short_time_gives_the_rows_and_ids_of_the_whole(name):
    path = FIXTURES / "linux-6.12" / name
    whole = rows(connect(path), "SELECT ts, event_id, prev_state FROM sched_switch")
    assert [row[:2] for row in whole] == rows(
        connect(path), "SELECT ts, id FROM events WHERE name = 'sched_switch'"
    )
    low, high = whole[2000][0], whole[2100][0]
    select = "SELECT ts, event_id, prev_state FROM sched_switch WHERE "
    part = [row for row in whole if low <= row[0] <= high]
    assert rows(connect(path), select + "ts BETWEEN ? AND ?", low, high) == part
    either = rows(connect(path), select + "ts BETWEEN ? AND ? OR prev_state = 'D'", low, high)
    assert sorted(either) == sorted(row for row in whole if row in part or row[2] == "D")


def test_a_join_on_a_field_is_a_lookup():
    db = connect(RECORDED)
    query = "SELECT count(*) FROM sched_waking w JOIN sched_switch s ON s.next_pid = w.pid"
    assert any("pid=" in row[3] for row in rows(db, "EXPLAIN QUERY PLAN " + query))
    pids = [pid for _, _, pid in switches()]
    assert one(db, query) == sum(
        pids.count(pid) * n for pid, n in rows(db, "SELECT pid, count(*) FROM sched_waking GROUP BY 1")
    )


def test_a_cached_statement_follows_the_current_trace(write):
    db = connect(write("first", "probe: a=1", "gone: x=1"))
    query = "SELECT * FROM probe"
    assert rows(db, query)[0][6:] == (1,) and rows(db, "SELECT x FROM gone") == [(1,)]
    rows(db, "SELECT ftrace_open(?)", str(write("second", "probe: b=x a=0.5")))
    assert rows(db, query)[0][6:] == ("x", 0.5)
    with pytest.raises(sqlite3.OperationalError, match="no such table"):
        rows(db, "SELECT x FROM gone")


AFTER_A_ROW = "SELECT 'first' UNION ALL SELECT a FROM probe"


@pytest.mark.parametrize("begin", ["", "BEGIN IMMEDIATE"])
def test_a_cached_statement_gives_no_row_twice(write, begin):
    db = connect(write("first", "probe: a=1"))
    db.execute(begin)
    assert rows(db, AFTER_A_ROW) == [("first",), (1,)]
    rows(db, "SELECT ftrace_open(?)", str(write("second", "probe: a=x")))
    assert rows(db, AFTER_A_ROW) == [("first",), ("x",)]
    write("second", "probe: b=1 a=y")
    assert rows(db, AFTER_A_ROW) == [("first",), ("y",)]
    write("second", "probe: a=0.5")
    with pytest.raises(sqlite3.OperationalError, match="run the statement again"):
        rows(db, AFTER_A_ROW)
    assert rows(db, AFTER_A_ROW) == [("first",), (0.5,)]


def test_opening_a_trace_leaves_its_own_statement_running(write):
    db = connect(write("first", "probe: a=1"))
    db.execute("CREATE TABLE mine AS SELECT 7 AS x")
    assert one(db, "SELECT a FROM probe") == 1
    second = str(write("second", "probe: a=x"))
    assert rows(db, "SELECT ftrace_open(?), (SELECT x FROM mine)", second) == [(1, 7)]
    assert one(db, "SELECT a FROM probe") == "x"


def test_tables_need_no_writing(write):
    db = connect()
    db.execute("PRAGMA query_only = 1")
    rows(db, "SELECT ftrace_open(?)", str(write("trace", "probe: a=1")))
    assert one(db, "SELECT a FROM probe") == 1


def test_without_the_list_of_modules_no_name_is_taken(write):
    db, trace = connect(), write("trace", "probe: a=1")
    db.set_authorizer(lambda action, *_: sqlite3.SQLITE_DENY * (action == sqlite3.SQLITE_PRAGMA))
    assert one(db, "SELECT ftrace_open(?)", str(trace)) == 1
    with pytest.raises(sqlite3.OperationalError, match="no such table"):
        rows(db, "SELECT a FROM probe")
    db.execute(f"CREATE VIRTUAL TABLE temp.t USING tracepoint({quoted(trace)}, 'probe')")
    assert one(db, "SELECT a FROM t") == 1


def test_confinement_ends_the_tables_of_what_lies_outside(write, tmp_path):
    trace, inside = write("trace", "probe: a=1"), tmp_path / "inside"
    inside.mkdir()
    db = connect(trace, tmp_path / "stored.db")
    db.execute(f"CREATE VIRTUAL TABLE t USING tracepoint({quoted(trace)}, 'probe')")
    later = connect(database=tmp_path / "stored.db")
    for confined in db, later:
        rows(confined, "SELECT ftrace_confine(?)", str(inside))
        with pytest.raises(sqlite3.OperationalError, match="cannot read"):
            rows(confined, "SELECT * FROM t")
        assert rows(confined, "SELECT * FROM pragma_module_list WHERE name = 'probe'") == []
    assert "a" not in columns_of(later, "t")


def test_fields_may_have_names_that_mean_something_else(write):
    fields = "ts={0} end_ts={0} rowid=7 trace=t common_ts=4 A=1 a=2 select=3"
    db = connect(write("trace", "order: " + fields.format(5), "order: " + fields.format(1)))
    query = """SELECT ts, rowid, trace, common_ts, common_ts_2, A, a_2, "select" FROM "order"
               WHERE ts = 5 OR end_ts < 2 ORDER BY ts"""
    assert rows(db, query) == [(1, 7, "t", 1_000_001_000, 4, 1, 2, 3), (5, 7, "t", 1_000_000_000, 4, 1, 2, 3)]


def test_a_clock_shifts_every_time(write):
    trace = write(
        "trace", "tracing_mark_write: trace_event_clock_sync: parent_ts=50.0", "up: a=1", "down: a=1"
    )
    db = connect()
    rows(db, "SELECT ftrace_open(?, 'parent')", str(trace))
    db.execute(f"CREATE VIRTUAL TABLE temp.t USING tracepoint({quoted(trace)}, 'up', 'parent')")
    start, up, down = 50_000_000_000, 50_000_001_000, 50_000_002_000
    assert rows(db, "SELECT ts, common_ts FROM up WHERE ts = ?", up) == [(up, up)]
    assert one(db, "SELECT ts FROM t") == up
    assert rows(db, "SELECT ts, end_ts FROM event_spans('up', 'down', 'a')") == [(up, down)]
    assert rows(db, "SELECT * FROM time_buckets(1000)") == [(start, up), (up, down), (down, down + 1)]


def test_a_table_follows_its_file(write):
    db = connect(write("trace", "probe: a=1"))
    assert rows(db, "SELECT a FROM probe") == [(1,)]
    write("trace", "probe: a=text", "probe: a=2")
    assert rows(db, "SELECT a AS new_statement FROM probe") == [("text",), ("2",)]


def test_a_statement_that_may_have_given_rows_does_not_start_again(write):
    db = connect(write("trace", "probe: a=1"))
    sql = "SELECT 'first' UNION ALL SELECT a FROM probe"
    assert rows(db, sql) == [("first",), (1,)]
    write("trace", "probe: a=text")
    with pytest.raises(sqlite3.OperationalError, match="run the statement again"):
        rows(db, sql)
    assert rows(db, sql) == [("first",), ("text",)]


def test_another_trace_is_read_with_the_current_columns(write):
    db = connect(write("first", "probe: a=1 b=x"))
    assert rows(db, "SELECT a, b FROM probe(?)", str(write("second", "probe: b=5 c=6"))) == [(None, "5")]
    with pytest.raises(sqlite3.OperationalError, match="column a was declared INTEGER.*tracepoint"):
        rows(db, "SELECT a FROM probe(?)", str(write("third", "probe: a=text")))


def test_a_value_far_into_the_file_decides_the_type(write):
    usual = ["cpu_frequency: state=1 cpu_id=0"] * 9000
    named = ["task_rename: pid=1 oldcomm=1 newcomm=2 oom_score_adj=0"] * 9000
    last = [
        "cpu_frequency: state=0x8000000000000000 cpu_id=0",
        "task_rename: pid=1 oldcomm=2 newcomm=x oom_score_adj=0",
    ]
    db = connect(write("trace", *usual, *named, *last))
    assert rows(db, "SELECT min(state), count(state) FROM cpu_frequency") == [(-(2**63), 9001)]
    assert rows(db, "SELECT DISTINCT oldcomm, newcomm FROM task_rename ORDER BY 1") == [(1, "2"), (2, "x")]


def test_a_stored_table_outlives_its_connection_and_its_file(write, tmp_path):
    trace, database = write("trace", "probe: a=1"), tmp_path / "stored.db"
    connect(database=database).execute(f"CREATE VIRTUAL TABLE t USING tracepoint({quoted(trace)}, 'probe')")
    assert rows(connect(database=database), "SELECT a FROM t") == [(1,)]
    trace.unlink()
    db = connect(database=database)
    with pytest.raises(sqlite3.OperationalError, match="cannot read"):
        rows(db, "SELECT * FROM t")
    db.execute("DROP TABLE t")
    assert rows(db, "SELECT * FROM sqlite_schema") == []


def test_too_many_names(write):
    db = connect(write("trace", *(f"event_{i}: n={i}" for i in range(10000)), "event_9999: n=0"))
    assert "10000 event names" in one(db, "SELECT message FROM import_errors")
    assert one(db, "SELECT count(*) FROM events") == 10001
    assert one(db, "SELECT count(*) FROM event_9999") == 2
    assert one(db, "SELECT count(*) FROM pragma_module_list WHERE name GLOB 'event_[0-9]*'") == 8192
    assert one(db, "SELECT sum(example) FROM event_fields") == sum(range(10000))


def test_too_many_fields(write):
    def wide(count):
        return " ".join(f"f{i}={i}" for i in range(count))

    db = connect(write("trace", "fits: " + wide(1900), "spills: " + wide(1901), "plain: a=1"))
    assert rows(db, "SELECT f0, f70, f1899 FROM fits WHERE f1000 = 1000") == [(0, 70, 1899)]
    with pytest.raises(sqlite3.OperationalError, match="spills has more than 1900 fields"):
        rows(db, "SELECT * FROM spills")
    assert one(db, "SELECT a FROM plain") == 1


@pytest.mark.parametrize(
    ("keys", "ended", "other", "shown"),
    [
        ("x, y", 'x="1,2" y=3', 'x=1 y="2,3"', "1,2,3"),
        ("x", "x=0x10", "x=(null)", "16"),
        ("x", "x=007", "x=none", "7"),
        ("x", "x=1234567890123456", "x=0.5", "1234567890123456"),
    ],
)
def test_keys_pair_by_value_whatever_other_rows_hold(write, keys, ended, other, shown):
    db = connect(write("trace", "up: " + ended, "up: " + other, "down: " + ended))
    query = "SELECT key, begin_id, end_id FROM event_spans('up', 'down', ?) WHERE NOT unfinished"
    assert rows(db, query, keys) == [(shown, 1, 3)]


def test_keys_of_text_pair_as_printed(write):
    db = connect(write("trace", "up: x=007", "up: x=none", "down: x=7", "down: x=none"))
    assert rows(db, "SELECT key, end_id FROM event_spans('up', 'down', 'x')") == [("007", None), ("none", 4)]


@pytest.mark.parametrize("change", ["open another", "rewrite"])
@pytest.mark.parametrize("payload", ["b=2 a=1", "c=3 b=2 a=1"])
def test_a_view_follows_its_tracepoints_columns(tmp_path, change, payload):
    (tmp_path / "trace").write_text(line(7, 0, 1, "own: a=1 b=2"))
    connection = connect(tmp_path / "trace")
    connection.execute("CREATE TEMP VIEW whole AS SELECT * FROM own")
    assert rows(connection, "SELECT a, b FROM whole") == [(1, 2)]
    later = tmp_path / ("trace" if change == "rewrite" else "other")
    later.write_text(line(7, 0, 1, f"own: {payload}") * 2)
    if change == "open another":
        rows(connection, "SELECT ftrace_open(?)", str(later))
    assert rows(connection, "SELECT a, b FROM whole") == [(1, 2)] * 2


def test_a_field_is_found_in_another_format_by_its_printed_key():
    text, dat = (
        str(FIXTURES / "linux-7.2-families" / name) for name in ("each-event.txt.zst", "each-event.dat")
    )
    expected = rows(connect(text), "SELECT sync FROM jbd2_end_commit")
    assert expected and None not in expected[0]
    for current, other in (text, dat), (dat, text):
        assert rows(connect(current), "SELECT sync FROM jbd2_end_commit(?)", other) == expected


@pytest.mark.parametrize("trace", ["linux-7.2-perfetto-busy/busy.pftrace.zst", "linux-6.12-busy/trace.dat"])
@pytest.mark.parametrize("event", ["sched_switch", "mm_vmscan_direct_reclaim_begin"])
def test_a_limit_gives_the_first_rows_however_far_they_reach(trace, event):
    connection = connect(FIXTURES / trace)
    few, many = (rows(connection, f"SELECT * FROM {event} LIMIT {limit}") for limit in (3, 20000))
    ids = rows(connection, "SELECT id FROM events WHERE name = ? LIMIT 20000", event)
    assert [row[:1] for row in many] == ids and few == many[:3] == rows(connection, f"SELECT * FROM {event}")[
        :3
    ]
