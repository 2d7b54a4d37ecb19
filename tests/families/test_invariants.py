"""What holds for every trace, however damaged."""

import pytest
from support import FIXTURES, connect, one, rows
from support.generate import random_trace

SLICES = ["cpu_slices", "thread_slices", "irq_slices", "async_slices", "thread_states", "counters"]


def neighbours(table, key):
    return f"(SELECT *, lag(end_ts) OVER (PARTITION BY {key} ORDER BY id) AS previous_end FROM {table})"


VIOLATIONS = [
    *(f"SELECT id FROM {table} WHERE dur < 0 OR end_ts <> ts + dur" for table in SLICES),
    *(
        f"SELECT id FROM (SELECT *, lag(ts) OVER (ORDER BY id) t FROM {table}) WHERE ts < t"
        for table in SLICES
    ),
    *(
        f"SELECT id FROM {table} WHERE NOT json_valid(args) OR json_type(args) <> 'object'"
        for table in ["thread_slices", "irq_slices", "async_slices", "events"]
    ),
    f"SELECT id FROM {neighbours('cpu_slices', 'cpu')} WHERE ts < previous_end",
    f"SELECT id FROM {neighbours('cpu_slices', 'utid')} WHERE ts < previous_end",
    f"SELECT id FROM {neighbours('thread_states', 'utid')} WHERE ts <> previous_end",
    f"SELECT id FROM {neighbours('counters', 'category, name, cpu, upid')} WHERE ts < previous_end",
    "SELECT utid, ts, dur, cpu FROM cpu_slices EXCEPT SELECT utid, ts, dur, cpu FROM thread_states",
    """SELECT c.id FROM thread_slices c LEFT JOIN thread_slices p ON p.id = c.parent_id WHERE CASE
       WHEN c.parent_id IS NULL THEN c.depth <> 0
       ELSE p.utid IS NOT c.utid OR c.depth <> p.depth + 1 OR c.ts < p.ts OR c.end_ts > p.end_ts END""",
    "SELECT id FROM thread_slices WHERE (track IS NULL) = (utid IS NULL)",
    "SELECT e.id FROM events e LEFT JOIN threads t USING (utid) WHERE t.tid IS NOT e.tid",
]


def check(connection):
    for sql in VIOLATIONS:
        assert rows(connection, sql) == [], sql


@pytest.mark.parametrize("seed", range(24))
def test_invented_traces(seed, tmp_path):
    path = tmp_path / "trace.txt"
    path.write_text(random_trace(seed, damage=[0, 0.02, 0.2][seed % 3]))
    connection = connect(path)
    assert one(connection, "SELECT count(*) FROM import_errors WHERE severity = 'error'") == 0
    assert all(one(connection, f"SELECT count(*) FROM {table}") for table in SLICES)
    check(connection)


@pytest.mark.parametrize(
    "path",
    [
        *sorted(FIXTURES.glob("lossy/*")),
        *sorted(FIXTURES.glob("tracers/*")),
        FIXTURES / "linux-6.12/trace.dat",
    ],
    ids=lambda path: path.name,
)
def test_recorded_traces(path):
    check(connect(path))


@pytest.mark.parametrize("name", ["pipe.txt.zst", "overwritten.txt.zst"])
def test_nothing_on_a_cpu_spans_its_lost_events(name):
    connection = connect(FIXTURES / "lossy" / name)
    gaps = rows(
        connection,
        """SELECT e.cpu, (SELECT max(ts) FROM events WHERE cpu = e.cpu AND id < e.id), e.ts
           FROM import_errors i JOIN events e ON e.line = i.line + 1 WHERE i.kind = 'lost_events'""",
    )
    assert len(gaps) >= 3
    for cpu, last_before, first_after in gaps:
        spanning = "ts <= ?2 AND end_ts >= ?3 AND cpu = ?1"
        for table in ["cpu_slices", "irq_slices", "counters"]:
            assert (
                rows(connection, f"SELECT * FROM {table} WHERE {spanning}", cpu, last_before, first_after)
                == []
            )
        waiting = "ts < ?1 AND end_ts > ?1 AND state NOT IN ('Unknown', 'Running', 'Dead', 'Zombie')"
        assert rows(connection, f"SELECT * FROM thread_states WHERE {waiting}", first_after) == []
