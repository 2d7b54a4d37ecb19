"""ftrace-export, as installed."""

import os
import shutil
import signal
import sqlite3
import subprocess
from pathlib import Path

import pytest
from conftest import TRACE, example, output
from support import FIXTURES, columns_of, connect, one, rows

pytestmark = pytest.mark.usefixtures("installed")


def test_the_copy_has_every_row_and_needs_no_extension():
    output(example("install.md", "sh", "ftrace-export trace.txt"))
    copy, original = sqlite3.connect("trace.db"), connect("trace.txt")
    tables = rows(original, "SELECT name FROM ftrace_help WHERE kind IN ('table', 'report')")
    tables.remove(("runqueue_blame",))
    assert len(tables) > 20 and not columns_of(copy, "runqueue_blame")
    for (table,) in tables:
        assert rows(copy, f"SELECT * FROM {table}") == rows(original, f"SELECT * FROM {table}"), table
    plan = rows(copy, "EXPLAIN QUERY PLAN SELECT * FROM thread_states WHERE utid = 3 AND ts < 5")
    assert "thread_states_by_utid (utid=? AND ts<?)" in plan[0][-1]
    assert os.stat("trace.db").st_mode == os.stat(shutil.copyfile(TRACE, "new")).st_mode


def test_hidden_columns_and_tracepoints_on_request():
    output(example("install.md", "sh", "--tracepoint"))
    copy, original = sqlite3.connect("trace.db"), connect(TRACE)
    hidden = rows(original, "SELECT name, column_name FROM ftrace_help WHERE type LIKE '%HIDDEN'")
    exported = [pair for pair in hidden if columns_of(copy, pair[0])]
    assert exported
    for table, column in [*exported, ("sched_switch", "event_id, prev_comm, common_cpu, stack")]:
        query = f"SELECT {column} FROM {table} NOT INDEXED"
        assert rows(copy, query) == rows(original, query), query
    assert one(copy, "SELECT count(*) FROM sched_switch") == TRACE.read_text().count(": sched_switch: ")


def test_kernel_symbols_on_request():
    trace, symbols = (
        FIXTURES / "linux-7.2-perf-data" / name for name in ("perf.data.zst", "kallsyms.txt.zst")
    )
    output(["ftrace-export", "--no-events", "--hidden", "--symbols", symbols, trace, "named.db"])
    assert one(
        sqlite3.connect("named.db"),
        "SELECT count(*) FROM reclaim_stalls WHERE stack LIKE '%try_to_free_pages%'",
    )


def test_options_and_awkward_names():
    trace, database = """-it's "é" $x.txt""", "-file:a b?.db"
    os.rename("trace.txt", trace)
    Path(database).write_text("old")
    output(["ftrace-export", "--force", "--no-events", "--clock", "parent", "--", trace, database])
    copy = sqlite3.connect(database)
    assert one(copy, "SELECT count(*) FROM sqlite_schema WHERE tbl_name = 'events'") == 0
    assert one(copy, "SELECT min(ts) FROM fences") == one(
        connect(), "SELECT min(ts) FROM fences(?, 'parent')", trace
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("ftrace-export absent new.db", "No such file"),
        ("ftrace-export --force old.db trace.txt", "cannot read"),
        ("ftrace-export --force trace.txt ./trace.txt", "is the trace"),
        ("ftrace-export --force old.db/member old.db", "is the trace"),
        ("ftrace-export --force trace.txt#1..2 trace.txt", "is the trace"),
        ("ftrace-export trace.txt old.db", "exists"),
        ("ftrace-export trace.txt", "usage"),
        ("trap '' XFSZ; ulimit -f 200; ftrace-export --force trace.txt old.db", "disk"),
    ],
)
def test_a_failure_changes_no_file(command, message):
    Path("old.db").write_text("old\n")
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    ran = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert ran.returncode and message in ran.stderr
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interruption_leaves_nothing_under_the_final_name(stop):
    command = ["ftrace-export", "/dev/stdin", "trace.db"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as export:
        export.stdin.write(TRACE.read_bytes())  # returns once the import is under way
        os.killpg(export.pid, stop)
        assert export.wait(60)
    left = [path.name for path in Path().glob("trace.db*")]
    assert "trace.db" not in left and (stop == signal.SIGKILL or not left)
