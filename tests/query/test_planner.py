"""SQLite picks the plans that make joins cheap, however the query is written."""

import itertools

import pytest
from support import FIXTURES, connect, quoted, rows

TRACE = FIXTURES / "linux-6.12/tgid.txt"
OVERLAP = "b.ts < a.end_ts AND b.end_ts > a.ts"


@pytest.fixture(scope="module")
def connection():
    connection = connect(TRACE)
    connection.executescript(
        "CREATE TABLE mine(ts INTEGER, end_ts INTEGER, utid INTEGER, cpu INTEGER);"
        "CREATE TABLE indexed AS SELECT * FROM mine; CREATE INDEX by_thread ON indexed(utid, ts);"
        "CREATE TABLE runs(path)"
    )
    return connection


def plan(connection, sql):
    return [detail for *_, detail in rows(connection, "EXPLAIN QUERY PLAN " + sql)]


def searches_by(step, key):
    return {*([f"{key}="] if key else []), "ts<", "end_ts>"} <= set(step.partition(":")[2].split())


@pytest.mark.parametrize("key", ["utid", "cpu", ""])
@pytest.mark.parametrize("other", ["cpu_slices", f"cpu_slices({quoted(TRACE)})", "mine", "indexed"])
def test_an_interval_join_searches_the_inner_table(connection, other, key):
    on = f"b.{key} = a.{key} AND {OVERLAP}" if key else OVERLAP
    tables = [f"{other} a", "thread_states b"]
    filters = ["1", "b.state = 'Running'", "b.thread_name = 'x' AND b.ts BETWEEN 1 AND 2"]
    for (first, second), where in itertools.product([tables, tables[::-1]], filters):
        for tail in ("", "GROUP BY b.utid", "ORDER BY b.ts"):
            steps = plan(
                connection, f"SELECT count(*) FROM {first} JOIN {second} ON {on} WHERE {where} {tail}"
            )
            assert searches_by(steps[1], key), (first, where, tail, steps)
    assert searches_by(plan(connection, f"SELECT * FROM {tables[0]} LEFT JOIN {tables[1]} ON {on}")[1], key)


def test_the_smaller_side_drives_an_interval_join(connection):
    steps = plan(
        connection,
        f"SELECT * FROM thread_states b JOIN thread_slices a ON a.utid = b.utid AND {OVERLAP}"
        " WHERE a.category = 'marker'",
    )
    assert steps[0].startswith("SCAN a") and searches_by(steps[1], "utid")


def test_a_table_of_runs_stays_outermost(connection):
    steps = plan(
        connection,
        f"SELECT * FROM thread_states(r.path) b, thread_slices(r.path) a, runs r WHERE a.utid = b.utid AND {OVERLAP}",
    )
    assert steps[0] == "SCAN r" and searches_by(steps[2], "utid")


@pytest.mark.parametrize(
    ("sql", "inner"),
    [
        ("thread_slices s JOIN thread_slices p ON p.id = s.parent_id", "id="),
        ("cpu_slices JOIN threads USING (utid)", "utid="),
        ("mine JOIN thread_states USING (utid)", "utid="),
        ("events e JOIN thread_slices s ON e.ts BETWEEN s.ts AND s.end_ts", "ts>= ts<="),
    ],
)
def test_a_join_on_a_key_is_a_lookup(connection, sql, inner):
    assert plan(connection, f"SELECT count(*) FROM {sql}")[1].split(" uses:")[0].endswith(":" + inner)


@pytest.mark.parametrize("clause", ["GROUP BY", "ORDER BY"])
@pytest.mark.parametrize(
    ("table", "keys"),
    [("cpu_slices", "ts"), ("cpu_slices", "cpu, ts"), ("thread_states", "utid"), ("thread_slices", "name")],
)
def test_order_needs_no_sorter(connection, clause, table, keys):
    assert len(plan(connection, f"SELECT {keys} FROM {table} {clause} {keys}")) == 1


def test_each_branch_of_an_or_reads_the_named_trace(connection, tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("a-1 [000] 1.0: tracing_mark_write: I|1|x\nb-2 [000] 2.0: tracing_mark_write: I|2|y\n")
    connection.execute("INSERT INTO runs VALUES (?)", (str(other),))
    for source in (f"thread_slices({quoted(other)})", "runs, thread_slices(runs.path)"):
        assert rows(connection, f"SELECT name FROM {source} WHERE id = 1 OR id = 7 OR tid = 2") == [
            ("x",),
            ("y",),
        ]


def test_several_lists_and_is_on_a_computed_text_are_searched_for(connection):
    [step] = plan(connection, "SELECT * FROM thread_states WHERE state IN ('Idle', 'Dead') AND tid IN (1, 2)")
    assert {"state:in", "tid:in"} <= set(step.partition(":")[2].split())
    assert (
        "payload:is" in plan(connection, "SELECT * FROM events a JOIN events b ON a.payload IS b.payload")[1]
    )


def test_the_least_time_of_a_subquery_is_its_first_row(connection):
    next_start = "SELECT min(ts) FROM cpu_slices b WHERE b.cpu = a.cpu AND b.ts > a.ts"
    assert "+ts" in plan(connection, f"SELECT ({next_start}) FROM cpu_slices a")[-1].split()


def test_a_list_of_ids_does_not_displace_a_join_by_id(connection):
    steps = plan(
        connection,
        "SELECT * FROM thread_slices c JOIN thread_slices p ON p.id = c.parent_id"
        " WHERE c.id IN (SELECT ts FROM mine) AND p.id IN (SELECT cpu FROM mine)",
    )
    inner = [step.partition(":")[2].split() for step in steps if "VIRTUAL" in step][1]
    assert {"id=", "parent_id="} & set(inner) and "rechecked" in inner
