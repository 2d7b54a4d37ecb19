"""The real Linux 6.12 capture, against the guest's own counters and its raw text, in every spelling."""

import re
from collections import Counter

import pytest
from support import FIXTURES, TABLES, connect, fixture_bytes, one, rows

TRACE = FIXTURES / "linux-6.12/tgid.txt"
TEXT = TRACE.read_text()
FACTS = dict(line.split("=") for line in (FIXTURES / "linux-6.12/facts.txt").read_text().split())
LINE = re.compile(r"^ *(.*)-(\d+) +\([ \d-]+\) \[(\d+)\] (\S+) +(\d+)\.(\d+): (\w+): (.*)$", re.M)
EVENTS = [
    (int(seconds + micro) * 1000, int(cpu), int(tid), name, payload)
    for _, tid, cpu, _, seconds, micro, name, payload in LINE.findall(TEXT)
]


@pytest.fixture(scope="module")
def connection():
    return connect(TRACE)


def test_events_are_the_lines(connection):
    assert rows(connection, "SELECT ts, cpu, tid, name, payload FROM events") == EVENTS


def test_counts_agree_with_the_guests_own(connection):
    stalls = sum(int(count) for name, count in FACTS.items() if name.startswith("after.allocstall"))
    assert one(connection, "SELECT count(*) FROM thread_slices WHERE name = 'direct reclaim'") == stalls
    assert one(connection, "SELECT count(latency) FROM fences") == int(FACTS["fences"])
    assert one(connection, "SELECT count(*) FROM thread_slices WHERE name = 'frame'") == int(FACTS["frames"])
    assert one(connection, "SELECT count(*) FROM async_slices WHERE category = 'ext4'") == int(
        FACTS["sync_calls"]
    )
    assert one(connection, "SELECT value FROM trace_info WHERE name = 'cpus'") == int(FACTS["cpus"])


def test_cpu_time_agrees_with_the_switches(connection):
    running, total = {}, Counter()
    for ts, cpu, _, name, payload in EVENTS:
        if name == "sched_switch":
            tid, since = running.get(cpu, (0, 0))
            total[tid] += ts - since
            running[cpu] = int(re.search(r"next_pid=(\d+) next_prio", payload)[1]), ts
    del total[0]
    assert (
        dict(rows(connection, "SELECT tid, sum(dur) FROM cpu_slices WHERE NOT unfinished GROUP BY tid"))
        == total
    )


# What each spelling can tell: times to the microsecond, and no state letters, gfp flags or contexts.
COMPARABLE = {
    "cpu_slices": "cpu, tid, comm, priority",
    "thread_slices": "category, name, tid, depth, parent_id, unfinished, json_remove(args, '$.gfp')",
    "async_slices": "category, name, track, tid, thread_name, args",
    "irq_slices": "cpu, category, name, args",
    "thread_states": "tid, pid, thread_name, replace(state, 'Zombie', 'Dead'), runnable_reason",
    "counters": "name, cpu, pid, value",
    "fences": "driver, timeline, context, seqno, utid",
    "events": "cpu, tid, name",
}


@pytest.mark.parametrize(
    "name", ["no-irq-info", "report", "report-raw", "report-ns-latency", "latency-format"]
)
def test_every_spelling_gives_the_same_rows(connection, name):
    other = connect(FIXTURES / f"linux-6.12/{name}.txt.zst")
    assert one(other, "SELECT count(*) FROM import_errors WHERE severity = 'error'") == 0
    for table, columns in COMPARABLE.items():
        # Only the tgid column knows the process of a thread older than the trace.
        if table == "thread_states":
            columns = columns.replace(" pid,", "")
        sql = (
            f"SELECT {columns}"
            + ("" if name == "latency-format" else ", (ts + 500) / 1000")
            + f" FROM {table}"
        )
        assert rows(other, sql) == rows(connection, sql), table


def saved_forms():
    header, body = TEXT[: TEXT.index("          <idle>")], TEXT[TEXT.index("          <idle>") :]
    return {
        "crlf": TEXT.replace("\n", "\r\n"),
        "cr-crlf": TEXT.replace("\n", "\r\r\n"),
        "blank-lines": TEXT.replace("\n", "\n\n"),
        "chatter": "root@box:~# cat /sys/kernel/tracing/trace\n" + TEXT,
        "no-final-newline": TEXT.rstrip("\n"),
        "no-header": body,
        "trailing-blanks": header + body.replace("\n", " \n"),
    }


@pytest.mark.parametrize("form", saved_forms())
def test_saving_changes_nothing(connection, form, tmp_path):
    path = tmp_path / "saved trace é.txt"
    path.write_bytes(saved_forms()[form].encode())
    other = connect(path)
    for table in set(TABLES) - {"events", "import_errors"}:
        assert rows(other, f"SELECT * FROM {table}") == rows(connection, f"SELECT * FROM {table}"), table
    sql = "SELECT ts, utid, name, rtrim(payload), args FROM events"
    assert rows(other, sql) == rows(connection, sql)


def test_one_cpu_after_another_is_sorted_into_place(connection, tmp_path):
    """Events of different CPUs with equal times may change places, so those are left out."""
    times = Counter(ts for ts, *_ in EVENTS)
    kept = [
        (event[1], match[0] + "\n")
        for event, match in zip(EVENTS, LINE.finditer(TEXT))
        if times[event[0]] == 1
    ]
    (tmp_path / "merged").write_text("".join(text for _, text in kept))
    (tmp_path / "by-cpu").write_text("".join(text for _, text in sorted(kept, key=lambda pair: pair[0])))
    merged, by_cpu = connect(tmp_path / "merged"), connect(tmp_path / "by-cpu")
    for table in set(TABLES) - {"events", "import_errors", "trace_info"}:
        assert rows(by_cpu, f"SELECT * FROM {table}") == rows(merged, f"SELECT * FROM {table}"), table
    assert one(by_cpu, "SELECT count(*) FROM import_errors WHERE kind = 'out_of_order'") == 3
    sql = "SELECT ts, utid, payload FROM events ORDER BY ts"
    assert rows(by_cpu, sql) == rows(merged, sql)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("tracers/*")), ids=lambda path: path.name)
def test_other_tracers_lines_are_events_or_parts_of_one(path):
    lines = fixture_bytes(path).decode(errors="replace").splitlines()
    expected = [line for line in lines if line.strip() and not re.match(r"#| -----| => | \d\) .* => ", line)]
    other = connect(path)
    assert one(other, "SELECT count(*) FROM events") == len(expected)
    assert one(other, "SELECT count(*) FROM import_errors WHERE severity = 'error'") == 0
