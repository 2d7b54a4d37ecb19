"""The extension beside a host's other work: open statements, time limits, forks and few descriptors."""

import gzip
import os
import sqlite3
import sys
import threading
import time

import pytest
from support import (
    FIXTURES,
    ROOT,
    SANITIZED,
    SHORT_JOB,
    connect,
    one,
    outlast_a_poll,
    quoted,
    rows,
    run,
    sqlite_command,
)
from support.generate import instants, line
from support.shapes import shaped_trace


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "trace.txt"
    path.write_text(instants(6, "old"))
    return path


@pytest.mark.parametrize("change", ["replace", "open another"])
@pytest.mark.parametrize(
    "sql",
    [
        "SELECT (SELECT name FROM thread_slices b WHERE b.id = a.id) FROM thread_slices a",
        "SELECT (SELECT name FROM thread_slices b WHERE b.id = n) FROM numbers",
        "SELECT CASE WHEN id < 4 THEN name ELSE (SELECT max(name) FROM thread_slices) END FROM thread_slices",
        "SELECT name FROM thread_slices UNION ALL SELECT name FROM thread_slices",
        "SELECT b.name FROM numbers CROSS JOIN thread_slices b WHERE b.id = n OR b.ts = n",
    ],
)
def test_a_statement_keeps_its_trace_while_others_run(path, sql, change):
    connection = connect(path)
    connection.executescript(
        "CREATE TABLE numbers(n); INSERT INTO numbers VALUES (1), (2), (3), (4), (5), (6)"
    )
    rows(connection, sql)
    connection.execute("CREATE TABLE makes_it_prepare_again(n)")
    running = connection.execute(sql)
    unrelated = connection.execute("SELECT n FROM numbers")
    (path.parent / "new").write_text(instants(6, "new"))
    if change == "replace":
        (path.parent / "new").rename(path)
    else:
        rows(connection, "SELECT ftrace_open(?)", str(path.parent / "new"))
    later = connection.execute(f"{sql} -- another statement")
    assert set(running) == {("old",)}
    assert set(later) == {("new",)}
    assert set(connection.execute(sql)) == {("new",)}
    assert len(unrelated.fetchall()) == 6


@pytest.mark.parametrize("name", ["trace.txt", "./trace.txt"])
def test_the_current_trace_and_a_path_to_its_file_are_one_version(path, name, monkeypatch):
    monkeypatch.chdir(path.parent)
    connection = connect("trace.txt")
    running = connection.execute(
        "SELECT iif(id < 4, name, (SELECT max(name) FROM thread_slices(?))) FROM thread_slices", (name,)
    )
    (path.parent / "new").write_text(instants(6, "new"))
    (path.parent / "new").rename(path)
    assert running.fetchall() == [("old",)] * 6


def test_a_statement_over_many_files_does_not_mix_two_versions_of_one(tmp_path):
    connection = connect()
    connection.execute("CREATE TABLE runs(path)")
    for number in [*range(12), 0]:
        (tmp_path / str(number)).write_text(instants(1, "old"))
        connection.execute("INSERT INTO runs VALUES (?)", (str(tmp_path / str(number)),))
    running = connection.execute("SELECT name FROM runs CROSS JOIN thread_slices(runs.path)")
    (tmp_path / "0").write_text(instants(2, "new"))
    with pytest.raises(sqlite3.OperationalError, match="changed while the statement"):
        running.fetchall()


def test_the_current_trace_outlives_its_file(path):
    connection = connect(path)
    path.unlink()
    path.parent.rmdir()
    assert one(connection, "SELECT count(*) FROM thread_slices") == 6
    assert one(connection, "SELECT count(*) FROM events WHERE payload = 'I|1|old'") == 6
    with pytest.raises(sqlite3.OperationalError, match="No such file"):
        rows(connection, "SELECT * FROM thread_slices(?)", str(path))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_few_descriptors_are_enough_for_many_traces(tmp_path, pack):
    for number in range(30):
        (tmp_path / str(number)).write_bytes(pack(instants(2, "x").encode()))
    script = f"""
import os, resource, support
connection = support.connect()
connection.execute("CREATE TABLE runs(path)")
paths = [os.path.join({str(tmp_path)!r}, str(number)) for number in range(30)]
connection.executemany("INSERT INTO runs VALUES (?)", zip(paths))
resource.setrlimit(resource.RLIMIT_NOFILE, (len(os.listdir("/proc/self/fd")) + 3, 1024))
print(support.one(connection, "SELECT count(*) FROM runs JOIN thread_slices(runs.path)"))
print(sum(support.one(connection, "SELECT ftrace_open(?)", path) for path in paths))
"""
    ran = run([sys.executable, "-c", script], cwd=ROOT / "tests", env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert (ran.stdout.split(), ran.stderr) == (["60", "60"], "")


@pytest.mark.skipif(SANITIZED, reason="a child can inherit a held lock of the sanitizer's allocator")
def test_a_child_forked_during_a_query_can_query():
    """The query is held still, since a running one takes SQLite's own locks, which a child can inherit."""
    trace = FIXTURES / "linux-6.12/trace.dat"
    script = f"""
import os, signal, threading, support
def query():
    return support.one(support.connect(), "SELECT count(payload) FROM events(?)", {str(trace)!r})
expected, importing, finished = query(), threading.Event(), threading.Event()
busy = support.connect(check_same_thread=False)
busy.create_function("ftrace_poll", 0, lambda: importing.set() or finished.wait())
reading, writing = os.pipe()
threading.Thread(target=busy.execute, args=("SELECT ftrace_open(?)", ["/dev/fd/%d" % reading])).start()
importing.wait()
for _ in range(5):
    if not os.fork():
        signal.alarm(60)
        os._exit(query() != expected)
    print(os.wait()[1], flush=True)
os.close(writing)
finished.set()
"""
    ran = run([sys.executable, "-c", script], cwd=ROOT / "tests", env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert ran.stdout.split() == ["0"] * 5, ran.stderr


def test_a_progress_handler_stops_an_import():
    reading, writing = os.pipe()
    connection, calls = connect(), []
    connection.set_progress_handler(lambda: calls.append(1) or len(calls) > 2, 1000)
    with pytest.raises(sqlite3.OperationalError, match="interrupted"):
        rows(connection, "SELECT ftrace_open(?)", f"/dev/fd/{reading}")
    os.close(reading)
    os.close(writing)


@pytest.fixture(scope="module")
def long_trace(tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "trace.txt"
    with path.open("w") as file:
        for i in range(1, 100001):
            file.write(line(1, 0, 2 * i, f"tracing_mark_write: B|1|{i * 7919 % 100003}"))
            file.write(line(1, 0, 2 * i + 1, "tracing_mark_write: E"))
    return path


def test_a_progress_handler_stops_many_short_searches(long_trace):
    """Each search is too short to poll, and all together take too few instructions to call the handler."""
    connection = connect(long_trace)
    orders = ["name, dur", "dur, name", "name DESC, dur", "dur, name DESC", "name, depth", "depth, name"]
    sql = " UNION ALL SELECT wait() UNION ALL ".join(
        f"SELECT * FROM (SELECT id FROM thread_slices WHERE ts > 0 ORDER BY {order} LIMIT 1)"
        for order in orders
    )
    running = threading.Event()
    connection.create_function("begin_running", 0, running.set)
    connection.create_function("wait", 0, outlast_a_poll)
    connection.set_progress_handler(running.is_set, 2000)
    with pytest.raises(sqlite3.OperationalError, match="interrupted"):
        rows(connection, f"SELECT begin_running() UNION ALL {sql}")


@pytest.fixture(scope="module")
def stalling_trace(tmp_path_factory):
    path = tmp_path_factory.mktemp("stalls") / "trace.txt"
    path.write_text(shaped_trace("one slice around all", 23000))
    return path


@pytest.mark.parametrize(
    "report", ["slice_breakdown WHERE self_dur < 0", "reclaim_stalls WHERE dur < 0", "fence_by_timeline"]
)
def test_a_progress_handler_stops_a_report(stalling_trace, report):
    """The statement is made to last before the report begins, and is too short to call the handler itself."""
    connection, waits = connect(stalling_trace), []
    connection.create_function("wait", 0, lambda: waits.append(outlast_a_poll()))
    connection.set_progress_handler(lambda: len(waits) == 2, 1000)
    polling = "(SELECT name FROM events WHERE id = 1)"
    with pytest.raises(sqlite3.OperationalError, match="interrupted"):
        rows(connection, f"SELECT wait(), {polling}, wait(), (SELECT count(*) FROM {report})")
    connection.set_progress_handler(None, 0)
    sql = f"SELECT * FROM {report}".partition(" WHERE")[0] + " LIMIT 3"
    assert rows(connection, sql) == rows(connect(stalling_trace), sql)


def feed_slowly(descriptor, is_enough):
    with open(descriptor, "w") as pipe:
        deadline = time.monotonic() + 60
        while not is_enough() and time.monotonic() < deadline:
            pipe.write(instants(1, "x") * 3000)
            pipe.flush()
            time.sleep(0.05)


def test_a_long_import_tells_a_function_its_progress():
    reading, writing = os.pipe()
    connection, calls = connect(), []
    connection.create_function("show", 2, lambda done, total: calls.append((done, total)))
    rows(connection, "SELECT ftrace_progress('show')")
    start = time.monotonic()
    rows(connection, "SELECT ftrace_open(?)", str(FIXTURES / "families/direct-reclaim.txt"))
    assert calls == [] or time.monotonic() - start >= 1
    calls.clear()
    threading.Thread(target=feed_slowly, args=(writing, lambda: any(done for done, _ in calls))).start()
    rows(connection, "SELECT ftrace_open(?)", f"/dev/fd/{reading}")
    os.close(reading)
    done, total = next(call for call in calls if call[0])
    assert total is None and calls[-1][0] == calls[-1][1] >= done
    with pytest.raises(sqlite3.OperationalError, match="no such function: absent"):
        rows(connection, "SELECT ftrace_progress('absent')")


@pytest.mark.parametrize("asked", [0, 1])
def test_the_shell_shows_progress_only_if_asked(asked, tmp_path):
    reading, writing = os.pipe()
    log, end = tmp_path / "log", time.monotonic() + 2.5
    log.touch()

    def is_shown():
        return "ftrace: imported" in log.read_text()

    is_enough = is_shown if asked else lambda: time.monotonic() > end
    threading.Thread(target=feed_slowly, args=(writing, is_enough)).start()
    script = [
        f".log '{log}'",
        f"SELECT ftrace_progress({asked})",
        "SELECT ftrace_open('/dev/stdin')",
    ]
    ran = run(sqlite_command(*script), stdin=reading)
    os.close(reading)
    assert (ran.returncode, ran.stderr, is_shown()) == (0, "", bool(asked))


def test_trace_info_tells_when_all_cpus_have_events(tmp_path):
    lines = [line(1, 0, 10, "a: x"), line(2, 3, 70, "a: x"), line(3, 1, 90, "a: x"), line(2, 3, 95, "a: x")]
    (tmp_path / "trace").write_text("".join(lines))
    facts = dict(rows(connect(tmp_path / "trace"), "SELECT * FROM trace_info"))
    assert (facts["start_ts"], facts["all_cpus_ts"], facts["kernel"]) == (10_000, 90_000, None)


def test_a_progress_handler_stops_an_aggregate_after_its_last_row():
    connection, waits = connect(), []
    connection.create_function("wait", 1, lambda _: waits.append(outlast_a_poll()) or 0)
    connection.set_progress_handler(lambda: len(waits), 1000)
    numbers = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 100003)"
    value = f"iif(n < 100003, n * 7919 % 100003, wait({SHORT_JOB}))"
    with pytest.raises(sqlite3.OperationalError, match="interrupted"):
        one(connection, f"{numbers} SELECT ftrace_cdf('a', {value}) FROM c")


@pytest.mark.parametrize(
    "use",
    [
        "count(*) FROM events({})",
        "ftrace_open({})",
        "ftrace_close()",
        "ftrace_confine('/')",
        "ftrace_symbols({})",
    ],
)
def test_a_function_that_long_work_calls_cannot_use_a_trace(path, use):
    """It could wait for ever for a lock that the work holds, or free what the work uses."""
    reading, writing = os.pipe()
    connection, errors = connect(), []

    def poll():
        try:
            rows(connection, "SELECT " + use.format(quoted(path)))
        except sqlite3.OperationalError as error:
            errors.append(str(error))
        return 1

    connection.create_function("ftrace_poll", 0, poll)
    with pytest.raises(sqlite3.OperationalError, match="interrupted"):
        rows(connection, "SELECT ftrace_open(?)", f"/dev/fd/{reading}")
    os.close(reading)
    os.close(writing)
    assert len(errors) == 1 and "cannot use a trace" in errors[0]
    assert one(connection, "SELECT ftrace_open(?)", str(path)) == 6
