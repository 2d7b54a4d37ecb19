"""The extension as a guest: naming traces, the cache, files that change, interrupts, threads and trust."""

import os
import sqlite3
import subprocess
import sys
import threading
import time

import pytest
from support import (
    EXTENSION,
    FIXTURES,
    ROOT,
    TABLES,
    columns_of,
    connect,
    one,
    quoted,
    rows,
    run,
    run_tool,
    shell,
    sqlite_command,
)
from support.generate import instants, line, random_trace

TRACE = FIXTURES / "linux-6.12/tgid.txt"


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "it's a trace.txt"
    path.write_text(instants(3))
    return path


def test_one_symbol_is_exported_and_sqlite_is_not_linked():
    symbols = run_tool(["nm", "-D", "--defined-only", "-j", EXTENSION]).decode().split()
    assert symbols == ["sqlite3_ftrace_init"]
    assert b"libsqlite" not in run_tool(["readelf", "-d", EXTENSION])


THREAD = "utid upid tid pid thread_name process_name"
PROMISED_COLUMNS = {
    "cpu_slices": f"id ts dur end_ts cpu {THREAD} comm priority end_state unfinished",
    "thread_slices": f"id ts dur end_ts category name track start_cpu {THREAD} depth parent_id unfinished args",
    "irq_slices": "id ts dur end_ts cpu category name unfinished args",
    "async_slices": f"id ts dur end_ts category name track {THREAD} end_utid unfinished args",
    "thread_states": f"id ts dur end_ts {THREAD} state raw_state cpu runnable_reason waker_utid waker_tid"
    " waker_name waker_context io_wait blocked_function unfinished",
    "counters": "id ts dur end_ts category name cpu upid pid value unfinished",
    "fences": "id ts latency driver timeline context seqno init_ts emit_ts enable_ts signal_ts destroy_ts utid"
    " signal_utid",
    "events": "id ts cpu utid tid thread_name name irq_context payload args line",
    "threads": "utid tid name upid pid process_name start_ts end_ts",
    "processes": "upid pid name",
    "trace_info": "name value",
    "import_errors": "id line severity kind event message text",
}


@pytest.mark.parametrize("table", TABLES)
def test_promised_columns_keep_their_places(table):
    promised = PROMISED_COLUMNS[table].split()
    assert columns_of(connect(), table)[: len(promised)] == promised


def test_a_stored_table_opens_again_and_read_only(path, tmp_path):
    database = tmp_path / "saved.db"
    with connect(database=database) as connection:
        connection.execute(f"CREATE VIRTUAL TABLE boot USING thread_slices({quoted(path)}, 'trace')")
    connection = connect(database=f"file:{database}?mode=ro", uri=True)
    connection.execute("PRAGMA query_only = ON")
    assert rows(connection, "SELECT count(*), trace, clock FROM boot") == [(3, str(path), "trace")]
    assert one(connection, "SELECT count(*) FROM boot WHERE trace = 'another'") == 0
    assert one(connection, "SELECT ftrace_open(?)", str(path)) == 3


@pytest.mark.parametrize(
    "source", [f"{table}('{TRACE}')" for table in TABLES] + [f"(SELECT ftrace_open('{TRACE}'))"]
)
def test_a_stored_view_cannot_read_files(source):
    connection = connect()
    connection.execute(f"CREATE VIEW spy AS SELECT * FROM {source}")
    with pytest.raises(sqlite3.OperationalError, match="unsafe use"):
        connection.execute("SELECT * FROM spy")


@pytest.mark.parametrize("table", ["cpu_slices", "events"])
def test_errors_name_the_path_and_the_cause_but_no_content(table, tmp_path):
    (tmp_path / "secret").write_text("root:hunter2:0\n")
    for name, cause in [("missing", "No such file"), ("", "directory"), ("secret", "no trace")]:
        with pytest.raises(sqlite3.OperationalError, match=cause) as raised:
            rows(connect(), f"SELECT ts FROM {table}(?)", str(tmp_path / name))
        assert str(tmp_path / name) in str(raised.value) and "hunter2" not in str(raised.value)


def test_a_failed_open_leaves_no_current_trace(path):
    connection = connect(path)
    with pytest.raises(sqlite3.OperationalError, match="missing"):
        one(connection, "SELECT ftrace_open('missing')")
    with pytest.raises(sqlite3.OperationalError, match="no trace was named"):
        rows(connection, "SELECT * FROM thread_slices")


def test_the_current_trace(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    connection = connect(path.name)
    monkeypatch.chdir("/")
    connection.load_extension(str(EXTENSION))
    one(connection, "SELECT load_extension(?)", str(EXTENSION))
    assert rows(connection, "SELECT count(*), trace FROM thread_slices") == [(3, path.name)]
    assert rows(connection, "SELECT * FROM thread_slices(NULL)") == []
    one(connection, "SELECT ftrace_close()")
    with pytest.raises(sqlite3.OperationalError, match="ftrace_open"):
        connection.execute("SELECT * FROM thread_slices")


def test_a_running_statement_keeps_its_trace_and_the_next_reads_the_change(path):
    connection = connect(path)
    running = connection.execute(
        "SELECT name, (SELECT count(*) FROM thread_slices b WHERE b.id >= a.id - 5) FROM thread_slices a"
    )
    assert running.fetchone() == ("x", 3)
    path.write_text(instants(5, "y"))
    assert rows(connection, "SELECT name, count(*) FROM thread_slices") == [("y", 5)]
    one(connection, "SELECT ftrace_close()")
    assert running.fetchall() == [("x", 3)] * 2


@pytest.mark.parametrize("order", ["", "ORDER BY ts DESC"])
@pytest.mark.parametrize("replacement", [(10, "x"), (20000, "y"), (30000, "y")], ids=str)
def test_a_change_under_an_events_scan_is_an_error(path, order, replacement):
    path.write_text(instants(20000))
    os.utime(path, (1, 1))
    running = connect().execute(f"SELECT payload FROM events(?) {order}", (str(path),))
    path.write_text(instants(*replacement))
    with pytest.raises(sqlite3.OperationalError, match="changed"):
        for (payload,) in running:
            assert payload == "I|1|x"


def bytes_read(action):
    def counter():
        with open("/proc/self/io") as counters:
            return int(counters.readline().split()[1])

    before = counter()
    action()
    return counter() - before


def test_tables_share_one_import_and_events_reads_only_what_it_needs(path):
    path.write_text(instants(60000) + line(1, 0, 70000, "rare: n=1"))
    size, connection = path.stat().st_size, connect()

    def cost(sql, expected):
        return bytes_read(lambda: one(connection, sql, str(path)) == expected or pytest.fail(sql)) / size

    assert cost("SELECT count(*) FROM (SELECT ts, name, payload FROM events(?) LIMIT 10)", 10) < 0.1
    assert 1 <= cost("SELECT count(*) FROM thread_slices(?)", 60000) < 1.1
    assert cost("SELECT count(*) FROM threads(?)", 1) < 0.01
    assert cost("SELECT payload FROM events(?) WHERE name = 'rare'", "n=1") < 0.2
    assert cost("SELECT count(payload) FROM events(?) WHERE ts BETWEEN 30001000 AND 30010000", 10) < 0.2
    join = "SELECT count(payload) FROM thread_slices(?1) s LEFT JOIN events(?1) e ON e.ts = s.ts"
    assert cost(join, 60000) < 3


def test_a_join_over_many_traces_does_not_hold_them_all(tmp_path):
    connection = connect()
    connection.execute("CREATE TABLE runs(path)")
    for number in range(200):
        (tmp_path / str(number)).write_text(instants(2, f"name {number:03}"))
        connection.execute("INSERT INTO runs VALUES (?)", (str(tmp_path / str(number)),))
    open_before = len(os.listdir("/proc/self/fd"))
    result = rows(connection, "SELECT count(*), min(name), max(name) FROM runs JOIN thread_slices(runs.path)")
    assert result == [(400, "name 000", "name 199")]
    assert len(os.listdir("/proc/self/fd")) - open_before <= 17


def test_a_pipe_serves_every_table_even_after_many_other_traces(path, tmp_path):
    script = [f"SELECT count(*) FROM {table}('/dev/stdin');" for table in ("events", "thread_slices")]
    for number in range(20):
        (tmp_path / str(number)).write_text("")
        script.append(f"SELECT * FROM threads({quoted(tmp_path / str(number))});")
    script.append("SELECT count(payload) FROM events('/dev/stdin') WHERE utid = 1;")
    ran = run(sqlite_command(*script), input=instants(3))
    assert (ran.stdout.split(), ran.stderr) == (["3"] * 3, "")


def test_an_interrupt_stops_an_import():
    feed = f"import sys\nwhile True: sys.stdout.write({instants(1) * 100!r})"
    with subprocess.Popen([sys.executable, "-c", feed], stdout=subprocess.PIPE) as endless:
        connection = connect(check_same_thread=False)
        finished = threading.Event()

        def keep_interrupting():
            while not finished.wait(0.1):
                connection.interrupt()

        threading.Thread(target=keep_interrupting).start()
        try:
            with pytest.raises(sqlite3.OperationalError, match="interrupted"):
                rows(connection, "SELECT * FROM cpu_slices(?)", f"/dev/fd/{endless.stdout.fileno()}")
        finally:
            finished.set()
            endless.kill()


def test_a_host_stops_an_import_through_ftrace_poll():
    reading, writing = os.pipe()
    connection, polls = connect(), []
    connection.create_function("ftrace_poll", 0, lambda: polls.append(1) or len(polls) == 3)
    with pytest.raises(sqlite3.OperationalError, match="interrupted"):
        rows(connection, "SELECT ftrace_open(?)", f"/dev/fd/{reading}")
    assert len(polls) == 3
    os.close(reading)
    os.close(writing)


def test_any_number_of_threads_gives_the_same_tables_and_none_is_left(tmp_path):
    results, threads_before = [], set(os.listdir("/proc/self/task"))
    for damage in (0, 0.01):
        (tmp_path / "trace").write_text(random_trace(5, events=25000, damage=damage))
        for threads in (1, 2, 7):
            connection = connect()
            assert one(connection, "SELECT ftrace_threads(?)", threads) == threads
            results.append(
                [rows(connection, f"SELECT * FROM {t}(?)", str(tmp_path / "trace")) for t in TABLES]
            )
        assert results[-1] == results[-2] == results[-3]
    # The kernel lists a thread for a moment after it has been joined.
    deadline = time.monotonic() + 30
    while set(os.listdir("/proc/self/task")) - threads_before:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_closing_with_cached_traces_leaks_nothing():
    ran = shell(
        f"SELECT ftrace_open('{TRACE}');\n.load '{EXTENSION}'\n"
        "CREATE VIRTUAL TABLE temp.named USING events; SELECT count(*) FROM named WHERE utid = 1 GROUP BY name;"
        f"SELECT count(*) FROM cpu_slices('{ROOT}/fixtures/lossy/pipe.txt.zst') WHERE cpu = 1 AND end_ts > 5;"
    )
    assert (ran.returncode, ran.stderr) == (0, "")
