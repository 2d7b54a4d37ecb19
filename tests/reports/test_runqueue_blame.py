"""runqueue_blame, against a simulation that knows every queue, and on queues too long for all its rows to be kept."""

import random
from collections import Counter

import pytest
from support import FIXTURES, connect, one, rows
from support.generate import line, random_trace, switch


def waking(tid, cpu):
    return f"sched_waking: comm=task pid={tid} prio=120 target_cpu={cpu:03}"


def simulate(seed, cpus=3, threads=8):
    """A trace with one event each microsecond, and how long each (waiter, cpu, culprit) held."""
    rng, running, queued, lines, blame = random.Random(seed), [0] * cpus, {}, [], Counter()
    for now in range(1, 1500):
        cpu, tid = rng.randrange(cpus), rng.randrange(1, threads + 1)
        current = running[cpu]
        if tid not in running and tid not in queued:
            queued[tid], event = cpu, waking(tid, cpu)
        elif queued.get(tid, cpu) != cpu:
            event = f"sched_migrate_task: comm=task pid={tid} prio=120 orig_cpu={queued[tid]} dest_cpu={cpu}"
            queued[tid] = cpu
        else:
            running[cpu] = tid if queued.pop(tid, None) is not None else 0
            preempted = current and rng.random() < 0.5
            queued.update({current: cpu} if preempted else {})
            event = switch(current, "S" if current and not preempted else "R", running[cpu])
        lines.append(line(current, cpu, now, event))
        blame.update((waiter, on, running[on] or None) for waiter, on in queued.items())
    return "".join(lines) + line(running[0], 0, 1500, "own_event: last"), blame


@pytest.mark.parametrize("seed", range(4))
def test_the_blame_is_what_the_simulation_saw(seed, tmp_path):
    text, expected = simulate(seed)
    (tmp_path / "trace").write_text(text)
    found = rows(
        connect(tmp_path / "trace"),
        "SELECT tid, cpu, culprit_tid, sum(dur) / 1000 FROM runqueue_blame GROUP BY 1, 2, 3",
    )
    assert {row[:3]: row[3] for row in found} == expected


@pytest.mark.parametrize("seed", ["recorded", 1, 2])
def test_parts_tile_their_state_and_each_culprit_was_on_that_cpu(seed, tmp_path):
    (tmp_path / "trace").write_text(random_trace(seed, damage=0.02))
    connection = connect(FIXTURES / "linux-6.12/tgid.txt" if seed == "recorded" else tmp_path / "trace")
    states = rows(
        connection, "SELECT id, ts, end_ts, dur, utid FROM thread_states WHERE state = 'Runnable' AND dur"
    )
    parts = "SELECT state_id, min(ts), max(end_ts), sum(dur), utid FROM runqueue_blame GROUP BY 1"
    assert states and rows(connection, parts) == states
    on_cpu = (
        "SELECT (SELECT group_concat(utid) FROM cpu_slices c WHERE c.cpu = b.cpu AND c.ts < b.end_ts"
        " AND c.end_ts > b.ts AND c.dur > 0 AND b.cause = 'cpu') FROM runqueue_blame b"
    )
    assert rows(connection, "SELECT CAST(culprit_utid AS TEXT) FROM runqueue_blame") == rows(
        connection, on_cpu
    )


def crowd(tmp_path, count):
    """Thread n of those woken together runs from n to n + 1 microseconds."""
    lines = [line(0, 0, 0, waking(tid, 0)) for tid in range(1, count + 1)]
    lines += [line(tid, 0, tid + 1, switch(tid, "S" if tid else "R", tid + 1)) for tid in range(count)]
    (tmp_path / "trace").write_text("".join(lines))
    return connect(tmp_path / "trace")


def test_a_long_queue_is_searched_without_keeping_its_rows(tmp_path):
    connection = crowd(tmp_path, 1600)

    def culprits(clause):
        return [tid for (tid,) in rows(connection, f"SELECT culprit_tid FROM runqueue_blame WHERE {clause}")]

    assert culprits("tid = 4") == [None, 1, 2, 3]
    assert culprits("tid IN (3, 1600) AND ts > 1000 AND end_ts <= 4000 ORDER BY ts DESC, tid") == [3, 2, 2]
    assert culprits("state_id = 3 AND dur = 1000 AND culprit_tid > 1") == [2]
    assert sorted(culprits("culprit_tid > 0 AND (tid = 3 OR state_id = 4 OR utid = -1)")) == [1, 1, 2, 2, 3]
    assert one(connection, "SELECT count(*) FROM runqueue_blame") == 1600 * 1601 // 2
    whole = rows(connection, "SELECT rowid, ts, end_ts, culprit_tid FROM runqueue_blame WHERE tid = 900")
    for low, high in [(0, 0), (1000, 1000), (2500, 2600), (7000, 9000), (899000, 10**9), (5000, 3000)]:
        sql = "SELECT rowid, ts, end_ts, culprit_tid FROM runqueue_blame WHERE tid = 900 AND end_ts >= ? AND ts <= ?"
        assert rows(connection, sql, low, high) == [row for row in whole if row[2] >= low and row[1] <= high]
    rowids = "SELECT rowid FROM runqueue_blame WHERE tid"
    assert rows(connection, f"{rowids} IN (3, 4)") == rows(connection, f"{rowids} = 3 UNION ALL {rowids} = 4")


def test_only_the_rows_that_are_read_are_made(tmp_path):
    """All of them would be 24 million."""
    connection = crowd(tmp_path, 7000)
    assert rows(connection, "SELECT tid, culprit_tid FROM runqueue_blame LIMIT 3") == [
        (1, None),
        (2, None),
        (2, 1),
    ]
    assert one(connection, "SELECT count(*) FROM runqueue_blame WHERE tid = 7000") == 7000
    assert (
        one(connection, "SELECT count(*) FROM runqueue_blame WHERE ts BETWEEN 3000 AND 4000") == 6997 + 6996
    )
