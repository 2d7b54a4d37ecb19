"""Each report against the same answer worked out in Python from the tables' rows, and one by hand."""

import re
import sqlite3
import statistics
from collections import Counter, defaultdict
from types import SimpleNamespace

import pytest
from support import FIXTURES, columns_of, connect, one, rows
from support.generate import line, random_trace, switch

RECORDED = FIXTURES / "linux-6.12/tgid.txt"
REPORTS = [name for (name,) in rows(connect(), "SELECT name FROM ftrace_help WHERE kind = 'report'")]


def records(connection, sql, *parameters):
    cursor = connection.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    return [SimpleNamespace(**dict(zip(names, row, strict=True))) for row in cursor]


def grouped(items, key):
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def overlap(a, b):
    return max(0, min(a.end_ts, b.end_ts) - max(a.ts, b.ts))


def percentile(values, p):
    if len(values) < 2:
        return values[0] if values else None
    return pytest.approx(statistics.quantiles(values, n=100, method="inclusive")[p - 1], abs=0.501)


class Trace:
    def __init__(self, path):
        self.connection = connect(path)
        arguments = ", ".join(f"args ->> '{name}' AS {name}" for name in ("nr_reclaimed", "fence_id"))
        self.slices = self.select(f"*, {arguments} FROM thread_slices")
        self.by_id = {row.id: row for row in self.slices}
        self.states = grouped(self.select("* FROM thread_states"), lambda row: row.utid)
        self.runs = grouped(self.select("* FROM cpu_slices"), lambda row: row.utid)

    def select(self, sql):
        return records(self.connection, f"SELECT {sql}")

    def report(self, name, columns):
        return rows(self.connection, f"SELECT {columns} FROM {name}")

    def ancestors(self, row):
        while row := self.by_id.get(row.parent_id):
            yield row

    def markers_around(self, row):
        """Innermost first."""
        return [above.id for above in self.ancestors(row) if above.category == "marker"] or [None]

    def time_by_state(self, row):
        times = Counter()
        for state in self.states[row.utid]:
            times[state.state] += overlap(state, row)
        return times


@pytest.fixture(scope="module", params=["recorded", 1, 2, 3, "coarse"])
def trace(request, tmp_path_factory):
    if request.param == "recorded":
        return Trace(RECORDED)
    path = tmp_path_factory.mktemp("reports") / "trace"
    if request.param == "coarse":  # the clock ticks once in 100 microseconds, so many events share a time
        path.write_text(
            re.sub(r"(?<=\.\d{4})\d\d(?=: )", "00", random_trace(4, events=3000)).replace(
                "0.500 us", "0.000 us"
            )
        )
    else:
        path.write_text(random_trace(request.param, events=3000, damage=0.01 * (request.param == 3)))
    return Trace(path)


def test_reclaim_by_thread(trace):
    reclaims = [row for row in trace.slices if row.category == "memreclaim"]
    expected = {}
    for (utid, direct), group in grouped(
        reclaims, lambda row: (row.utid, row.name == "direct reclaim")
    ).items():
        done = [row.dur for row in group if not row.unfinished]
        pages = [row.nr_reclaimed for row in group if row.nr_reclaimed is not None]
        expected[utid, "direct" if direct else "kswapd"] = (
            *(len(group), sum(row.dur for row in group)),
            *(percentile(done, 50), percentile(done, 99), max(done, default=None)),
            sum(pages) if pages else None,
        )
    found = trace.report(
        "reclaim_by_thread", "utid, kind, count, total_dur, p50_dur, p99_dur, max_dur, nr_reclaimed"
    )
    assert expected and {row[:2]: row[2:] for row in found} == expected


def test_reclaim_stalls(trace):
    expected = []
    for row in filter(lambda row: row.name == "direct reclaim", trace.slices):
        times, markers = trace.time_by_state(row), trace.markers_around(row)
        running, runnable, _ = (times.pop(state, 0) for state in ("Running", "Runnable", "Unknown"))
        known = (running, runnable, sum(times.values()))
        expected.append((row.id, markers[0], markers[-1], *known, row.dur - sum(known)))
    times = "ifnull(running_dur, 0), ifnull(runnable_dur, 0), ifnull(blocked_dur, 0), unknown_dur"
    assert (
        expected
        and trace.report("reclaim_stalls", f"slice_id, stalled_slice_id, outer_slice_id, {times}") == expected
    )


def test_fence_by_timeline(trace):
    expected = []
    for timeline, group in sorted(grouped(trace.select("* FROM fences"), lambda row: row.timeline).items()):
        latencies = [row.latency for row in group if row.latency is not None]
        never = sum(1 for row in group if (row.init_ts or row.emit_ts) and not row.signal_ts)
        expected.append((timeline, len(group), *(percentile(latencies, p) for p in (50, 90, 99)), never))
    columns = "timeline, count, p50_latency, p90_latency, p99_latency, never_signalled"
    assert expected and trace.report("fence_by_timeline", columns) == expected


def test_fence_waits(trace):
    fences, expected = {row.id: row for row in trace.select("* FROM fences")}, []
    for row in filter(lambda row: row.category == "fence_wait", trace.slices):
        fence, delay = fences[row.fence_id], None
        if fence.signal_ts is not None and row.ts <= fence.signal_ts <= row.end_ts:
            runs = [
                run for run in trace.runs[row.utid] if run.end_ts > fence.signal_ts and run.ts <= row.end_ts
            ]
            delay = max(runs[0].ts - fence.signal_ts, 0) if runs else None
        expected.append((row.id, trace.markers_around(row)[0], fence.seqno, fence.signal_utid, delay))
    columns = "slice_id, stalled_slice_id, seqno, signal_utid, signal_to_run_dur"
    assert expected and trace.report("fence_waits", columns) == expected


def test_cpu_by_thread(trace):
    expected = {
        (utid, len(runs), sum(run.dur for run in runs), max(run.dur for run in runs))
        for utid, runs in trace.runs.items()
        if runs
    }
    assert expected and set(trace.report("cpu_by_thread", "utid, count, total_dur, max_dur")) == expected


def test_wakeup_latencies(trace):
    expected = [
        (row.ts, row.utid, None if row.unfinished else row.dur, row.waker_utid)
        for states in trace.states.values()
        for row in states
        if row.runnable_reason in ("wakeup", "new")
    ]
    assert expected and Counter(trace.report("wakeup_latencies", "ts, utid, latency, waker_utid")) == Counter(
        expected
    )


def test_slice_breakdown(trace):
    children, expected = grouped(trace.slices, lambda row: row.parent_id), []
    by_thread = grouped(trace.slices, lambda row: (row.utid, row.category))

    def time_in(category, row):
        outermost = (
            other
            for other in by_thread[row.utid, category]
            if all(above.category != category for above in trace.ancestors(other))
        )
        return sum(overlap(other, row) for other in outermost)

    for row in trace.slices:
        times = trace.time_by_state(row)
        *known, _ = (
            times.pop(state, 0) for state in ("Running", "Runnable", "Uninterruptible Sleep", "Unknown")
        )
        own = row.dur - sum(child.dur for child in children[row.id])
        expected.append(
            (row.id, own, *known, sum(times.values()), time_in("memreclaim", row), time_in("fence_wait", row))
        )
    states = ", ".join(f"ifnull({state}_dur, 0)" for state in ("running", "runnable", "blocked", "sleeping"))
    assert trace.report("slice_breakdown", f"id, self_dur, {states}, reclaim_dur, fence_wait_dur") == expected


def test_counter_residency(trace):
    samples = trace.select("* FROM counters WHERE category = 'power'")
    totals = {
        key: sum(row.dur for row in group)
        for key, group in grouped(samples, lambda row: (row.name, row.cpu)).items()
    }
    expected = [
        (*key, len(group), dur, pytest.approx(100 * dur / totals[key[:2]]))
        for key, group in sorted(grouped(samples, lambda row: (row.name, row.cpu, row.value)).items())
        for dur in [sum(row.dur for row in group)]
    ]
    assert (
        expected
        and trace.report("counter_residency", "name, cpu, value, count, total_dur, percent") == expected
    )


def test_cpu_frequency_by_thread(trace):
    samples = grouped(trace.select("* FROM counters WHERE name = 'cpu_frequency'"), lambda row: row.cpu)
    expected = Counter()
    for run in (run for runs in trace.runs.values() for run in runs):
        expected[run.utid, None] += run.dur
        for sample in samples[run.cpu]:
            expected[run.utid, sample.value] += overlap(run, sample)
            expected[run.utid, None] -= overlap(run, sample)
    found = trace.report("cpu_frequency_by_thread", "utid, frequency, total_dur")
    assert expected and {row[:2]: row[2] for row in found if row[2]} == +expected


def test_io_by_device(trace):
    requests = trace.select("*, args ->> 'bytes' AS bytes FROM async_slices WHERE category = 'block'")
    expected = []
    for device, group in sorted(grouped(requests, lambda row: row.track).items()):
        done = [row.dur for row in group if not row.unfinished]
        written = sum(row.bytes for row in group if row.name.startswith("write"))
        size = sum(row.bytes for row in group)
        expected.append(
            (device, len(group), size, written, percentile(done, 50), percentile(done, 99), max(done))
        )
    columns = "device, requests, bytes, write_bytes, p50_latency, p99_latency, max_latency"
    assert expected and trace.report("io_by_device", columns) == expected


def test_a_critical_path_covers_its_slice_exactly(trace):
    parts = grouped(
        trace.select("s.id, p.* FROM thread_slices s JOIN critical_path(s.id) p"), lambda row: row.id
    )
    for row in trace.slices:
        edges = [row.ts] + [part.end_ts for part in parts[row.id]]
        assert [part.ts for part in parts[row.id]] == edges[:-1] and edges[-1] == row.end_ts
    assert any(part.depth for path in parts.values() for part in path)


def test_a_frame_worked_out_by_hand(tmp_path):
    """ui waits on a fence, for gpu, which waits for an interrupt. Then it reclaims."""
    fence = "driver=d timeline=t context=1 seqno=2"
    script = [
        (0, 0, 0, switch(0, "R", 7)),
        (0, 1, 0, switch(0, "R", 8)),
        (7, 0, 10, "tracing_mark_write: B|7|frame"),
        (7, 0, 20, f"dma_fence_wait_start: {fence}"),
        (7, 0, 21, switch(7, "S", 0)),
        (8, 1, 30, switch(8, "D", 0)),
        (0, 1, 60, "sched_waking: comm=task pid=8 prio=120 target_cpu=001", "task", "d.h1."),
        (0, 1, 65, switch(0, "R", 8)),
        (8, 1, 70, f"dma_fence_signaled: {fence}"),
        (8, 1, 72, "sched_waking: comm=task pid=7 prio=120 target_cpu=000"),
        (0, 0, 80, switch(0, "R", 7)),
        (7, 0, 81, f"dma_fence_wait_end: {fence}"),
        (7, 0, 90, "mm_vmscan_direct_reclaim_begin: order=0 gfp_flags=GFP_KERNEL"),
        (7, 0, 93, switch(7, "R+", 9)),
        (9, 0, 97, switch(9, "S", 7)),
        (7, 0, 100, "mm_vmscan_direct_reclaim_end: nr_reclaimed=5"),
        (7, 0, 110, "tracing_mark_write: E"),
    ]
    (tmp_path / "trace").write_text("".join(line(*event) for event in script))
    connection = connect(tmp_path / "trace")
    assert rows(connection, "SELECT tid, depth, state, dur / 1000, waker_context FROM critical_path(1)") == [
        (7, 0, "Running", 11, None),
        (8, 1, "Running", 9, None),
        (8, 1, "Uninterruptible Sleep", 30, "hardirq"),
        (8, 1, "Runnable", 5, None),
        (8, 1, "Running", 7, None),
        (7, 0, "Runnable", 8, None),
        (7, 0, "Running", 13, None),
        (7, 0, "Runnable", 4, None),
        (7, 0, "Running", 13, None),
    ]
    times = "self_dur, running_dur, runnable_dur, sleeping_dur, blocked_dur, reclaim_dur, fence_wait_dur"
    assert rows(connection, f"SELECT {times} FROM slice_breakdown WHERE name = 'frame'") == [
        (29000, 37000, 12000, 51000, 0, 10000, 61000)
    ]
    assert rows(connection, "SELECT stalled_slice, signal_to_run_dur FROM fence_waits") == [("frame", 10000)]
    assert rows(connection, "SELECT stalled_slice, running_dur, runnable_dur FROM reclaim_stalls") == [
        ("frame", 6000, 4000)
    ]
    assert rows(connection, "SELECT latency, cpu, waker_tid FROM wakeup_latencies") == [
        (5000, 1, None),
        (8000, 0, 8),
    ]
    assert (
        rows(connection, "SELECT * FROM critical_path(99)")
        == rows(connection, "SELECT * FROM critical_path(NULL)")
        == []
    )


@pytest.mark.parametrize("report", ["reclaim_by_thread", "slice_breakdown", "runqueue_blame"])
def test_a_report_is_used_like_any_table(report, tmp_path):
    expected = rows(connect(RECORDED), f"SELECT * FROM {report}")
    with sqlite3.connect(tmp_path / "own.db") as own:
        own.executescript(
            "CREATE TABLE runs (path); CREATE TABLE threads (x); CREATE TABLE thread_slices (x)"
        )
        own.execute("INSERT INTO runs VALUES (?)", (str(RECORDED),))
    connection = connect(database=f"file:{tmp_path}/own.db?mode=ro", uri=True)
    connection.execute("PRAGMA query_only = ON")
    assert expected and rows(connection, f"SELECT r.* FROM runs JOIN {report}(runs.path) r") == expected
    assert one(connection, "SELECT count(*) FROM sqlite_temp_schema") == 0
    with pytest.raises(sqlite3.OperationalError, match="ftrace_open"):
        rows(connection, f"SELECT * FROM {report}")


def test_of_an_empty_trace_only_findings_has_something_to_say(tmp_path):
    (tmp_path / "empty").touch()
    connection = connect(tmp_path / "empty")
    assert [report for report in REPORTS if rows(connection, f"SELECT * FROM {report}")] == ["findings"]


def test_a_report_about_a_thread_has_all_its_columns():
    connection, wanted = connect(), {"utid", "tid", "thread_name", "upid", "pid", "process_name"}
    for report in REPORTS:
        names = {name for (name,) in rows(connection, "SELECT name FROM pragma_table_xinfo(?)", report)}
        assert "utid" not in names or wanted <= names, report


def test_a_clock_shifts_a_reports_times_only(tmp_path):
    (tmp_path / "trace").write_text(random_trace(4))
    connection, sql = connect(), "SELECT ts + ?, dur, running_dur FROM reclaim_stalls(?, ?)"
    shifted = rows(connection, sql, 0, str(tmp_path / "trace"), "parent")
    assert shifted and shifted == rows(connection, sql, -750_000_000, str(tmp_path / "trace"), "trace")


def test_help_describes_all_that_the_extension_adds():
    connection, bare = connect(), sqlite3.connect(":memory:")
    described = grouped(records(connection, "SELECT * FROM ftrace_help"), lambda row: row.kind)
    assert all(row.description for group in described.values() for row in group)
    assert {"reclaim_stalls", "io_by_device"} <= {row.name for row in described["report"]}

    def added(what):
        sql = f"SELECT name FROM pragma_{what}_list WHERE name NOT LIKE 'pragma%'"
        return {name for (name,) in set(rows(connection, sql)) - set(rows(bare, sql))}

    assert {row.name for row in described["function"]} == added("function")
    columns = grouped(described["column"], lambda row: row.name)
    assert columns.keys() | {row.name for row in described["module"]} == added("module")
    for table, group in columns.items():
        declared = rows(connection, "SELECT name, hidden FROM pragma_table_xinfo(?)", table)
        listed = [(row.column_name, "HIDDEN" in (row.type or "")) for row in group]
        assert [name for name, hidden in listed if not hidden] == columns_of(connection, table)
        assert set(listed) <= set(declared)
