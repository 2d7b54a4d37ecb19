"""The reports for servers, against perf's own reports and the kernel's counters for real recordings."""

import re
from collections import Counter

import pytest
from support import FIXTURES, connect, one, rows

SERVER = FIXTURES / "linux-6.12-server"
FACTS = dict(re.findall(r"^([\w.]+)=(.*)", (SERVER / "facts.txt").read_text(), re.M))
UNITS = {"s": 1e9, "ms": 1e6}


def test_syscalls_are_those_of_perf_trace():
    summary = re.findall(
        r"^   (\w+) +(\d+) +(\d+) +(\S+) +\S+ +\S+ +(\S+)", (SERVER / "perf-trace-s.txt").read_text(), re.M
    )
    # perf also counts the execve that began before the recording.
    expected = [
        (name, int(count), int(errors), *times) for name, count, errors, *times in summary if name != "execve"
    ]
    times = "printf('%.3f', total_dur / 1e6), printf('%.3f', max_dur / 1e6)"
    found = rows(
        connect(SERVER / "syscalls.data.zst"), f"SELECT name, count, errors, {times} FROM syscall_by_name"
    )
    assert len(expected) > 10 and found == expected


def test_lock_waits_are_those_of_perf_lock_contention():
    report = re.findall(
        r"(\d+) +(\S+) (m?s) .* rwsem:(\w)", (SERVER / "perf-lock-contention.txt").read_text()
    )
    counts, totals = Counter(), Counter()
    for count, total, unit, mode in report:
        kind = {"R": "rwsem read", "W": "rwsem write"}[mode]
        counts[kind] += int(count)
        totals[kind] += float(total) * UNITS[unit]
    sql = "SELECT type, count(*), sum(dur) FROM lock_waits WHERE NOT unfinished GROUP BY type"
    expected = [(kind, counts[kind], pytest.approx(totals[kind], rel=0.002)) for kind in sorted(counts)]
    assert len(expected) == 2 and rows(connect(SERVER / "locks.data.zst"), sql) == expected


@pytest.mark.parametrize("thread", ["logger", "batch"])
def test_the_longest_delay_is_that_of_perf_sched_latency(thread):
    sql = "SELECT (max_dur + 500) / 1000, max_ts / 1000 FROM latency_by_thread WHERE thread_name = ?"
    expected = tuple(int(FACTS[f"sched.{thread}.max_{what}_us"]) for what in ("delay", "start"))
    assert rows(connect(SERVER / "sched.data.zst"), sql, thread) == [expected]


def test_requests_add_up_to_diskstats_and_belong_to_who_queued_them():
    before, after = (map(int, FACTS[f"fsync.{when}"].split()) for when in ("before", "after"))
    grown = [later - earlier for earlier, later in zip(before, after, strict=True)]
    db = connect(SERVER / "fsync.txt.zst")
    sql = "SELECT op, count(*), sum(bytes) / 512 FROM io_requests WHERE device = '254,0' GROUP BY op"
    assert rows(db, sql) == [
        ("flush", grown[15], 0),
        ("read", grown[0], grown[2]),
        ("write", grown[4], grown[6]),
    ]
    assert one(db, "SELECT sum(bytes) FROM io_requests WHERE thread_name = 'backup'") == 24 << 20


def test_softirqs_are_those_that_the_kernel_counted():
    sql = "SELECT cpu, count FROM irq_by_name WHERE name = 'NET_RX'"
    assert rows(connect(SERVER / "network.txt.zst"), sql) == [(1, int(FACTS["network.net_rx"]))]


@pytest.mark.parametrize(
    "columns",
    [
        "tid, count FROM latency_by_thread",
        "cpu, category, name, count FROM irq_by_name",
        "device, op, sector, bytes, tid FROM io_requests",
    ],
)
def test_text_and_trace_dat_agree(columns):
    text, binary = (
        rows(connect(FIXTURES / "linux-6.12" / name), f"SELECT {columns}")
        for name in ("tgid.txt", "trace.dat")
    )
    assert text and Counter(text) == Counter(binary)
