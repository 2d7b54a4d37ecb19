"""Any WHERE, ORDER BY or join that a table takes on gives the rows that a plain copy of it gives."""

import random
import sqlite3
from collections import Counter

import pytest
from support import TABLES, columns_of, connect, quoted, rows
from support.generate import random_trace

ODD_VALUES = [
    "NULL",
    "''",
    "'abc'",
    "x'37'",
    "7",
    "'7'",
    "7.0",
    "' 1'",
    "'1e0'",
    "-1",
    "0.5",
    "1e30",
    "-1e30",
]
ODD_VALUES += ["9223372036854775807", "-9223372036854775808", "-9223372036854775807"]
INTERVAL_TABLES = ["cpu_slices", "thread_slices", "thread_states", "async_slices", "irq_slices", "counters"]


class Database:
    """Has each table of a trace twice: `ours_NAME` is the extension's, and `copy_NAME` a plain one."""

    def __init__(self, path, clock):
        self.connection = connect()
        self.columns, self.rows = {}, {}
        for table in TABLES:
            self.connection.executescript(
                f"CREATE VIRTUAL TABLE ours_{table} USING {table}({quoted(path)}, {clock});"
                f"CREATE TABLE copy_{table} AS SELECT * FROM ours_{table}"
            )
            self.columns[table] = columns_of(self.connection, table)
            self.rows[table] = rows(self.connection, f"SELECT * FROM copy_{table}")

    def value(self, rng, table, column):
        value = rng.choice(self.rows[table])[self.columns[table].index(column)]
        if value is None or rng.random() < 0.15:
            return rng.choice(ODD_VALUES)
        if isinstance(value, str):
            return quoted(rng.choice([value, value, value, value.upper()]))
        return rng.choice(
            [str(value)] * 4 + [f"'{value}'", f"{value} + 0.5", f"{value} - 1", f"{value} * 1.0"]
        )

    def condition(self, rng, table, alias):
        column = rng.choice(self.columns[table][:4] + self.columns[table])
        a, b, name = self.value(rng, table, column), self.value(rng, table, column), f"{alias}.{column}"
        return rng.choice(
            [f"{name} = {a}"] * 4
            + [f"{name} {operator} {a}" for operator in ("<", "<=", ">", ">=", "IS", "<>", "LIKE")]
            + [f"{a} < {name}", f"{name} BETWEEN {a} AND {b}", f"{name} IN ({a}, {b})", f"{name} IS NULL"]
            + [f"{name} IS NOT NULL", f"{name} = {a} COLLATE NOCASE", f"{name} = (SELECT {a})"]
            + [f"{name} IS NOT {a}", f"{name} NOT IN ({a}, {b})", f"{name} IN (SELECT {a} UNION SELECT {b})"]
        )

    def listing(self, rng, table, alias):
        column = rng.choice(self.columns[table])
        values = ", ".join(self.value(rng, table, column) for _ in range(rng.choice([2, 5, 90])))
        return f"{alias}.{column} IN ({values})"

    def where(self, rng, table, alias="t"):
        terms = [self.condition(rng, table, alias) for _ in range(rng.randrange(4))]
        if len(terms) > 1 and rng.random() < 0.2:
            terms[:2] = [f"({terms[0]} OR {terms[1]})"]
        return " AND ".join(terms) or "1"

    def both(self, sql):
        return [rows(self.connection, sql.replace("@", prefix)) for prefix in ("ours_", "copy_")]

    def check_same_rows(self, sql):
        ours, copy = self.both(sql)
        assert Counter(ours) == Counter(copy), sql
        return len(copy)


@pytest.fixture(params=[(1, 0.0, "trace"), (2, 0.03, "trace"), (3, 0.0, "parent")], ids=str)
def setting(request, tmp_path):
    seed, damage, clock = request.param
    path = tmp_path / "trace.txt"
    path.write_text(random_trace(seed, events=900, damage=damage))
    return Database(path, clock), random.Random(seed)


def test_where(setting):
    database, rng = setting
    found = 0
    for _ in range(900):
        table = rng.choice(TABLES)
        sql = f"SELECT * FROM @{table} t WHERE {database.where(rng, table)}"
        found += database.check_same_rows(sql) > 0
        if " OR " not in sql:  # for OR, SQLite may run one search after another
            ours, copy = database.both(sql)
            assert ours == copy, sql
    assert found > 300


def test_many_lists_at_once(setting):
    database, rng = setting
    found = 0
    for _ in range(300):
        table = rng.choice(TABLES)
        terms = [database.listing(rng, table, "t") for _ in range(rng.randint(2, 6))] + [
            database.where(rng, table)
        ]
        order = rng.choice(["", "ORDER BY 1 DESC", "ORDER BY 2, 1"])
        found += database.check_same_rows(f"SELECT * FROM @{table} t WHERE {' AND '.join(terms)} {order}") > 0
    assert found > 20


def test_long_lists_in_a_join(setting):
    """Each search decides anew whether to read them."""
    database, rng = setting
    found = 0
    for _ in range(40):
        table = rng.choice(THREAD_TABLES)
        key, link = (
            rng.choice(database.columns[table]),
            rng.choice(["b.id = a.id + 1", "b.utid = a.utid", "b.ts > a.ts"]),
        )
        listed = f"b.{key} IN (SELECT {key} FROM @{table} WHERE id % 3 AND id > {rng.choice(['0', 'a.id'])})"
        source = f"FROM @{table} b WHERE {link} AND {listed}"
        found += database.check_same_rows(
            f"SELECT a.id, (SELECT count(*) {source}), (SELECT min(b.ts) {source}) FROM @{table} a WHERE a.id % 9 = 0"
        )
    assert found > 300


def test_order_and_grouping(setting):
    database, rng = setting
    for _ in range(500):
        table = rng.choice(TABLES)
        columns = database.columns[table]
        keys = [rng.choice(columns[:2] + columns) for _ in range(rng.randint(1, 3))]
        listed, source = ", ".join(keys), f"FROM @{table} t WHERE {database.where(rng, table)}"
        order = ", ".join(key + rng.choice(["", "", " DESC", " NULLS LAST"]) for key in keys)
        ours, copy = database.both(f"SELECT {listed} {source} ORDER BY {order}")
        assert ours == copy, (source, order)
        database.check_same_rows(f"SELECT {listed}, count(*) {source} GROUP BY {listed}")
        database.check_same_rows(f"SELECT DISTINCT {listed} {source}")


def test_joins(setting):
    database, rng = setting
    found = 0
    for _ in range(120):
        left, right = (
            rng.choice(INTERVAL_TABLES),
            rng.choice(INTERVAL_TABLES + ["events", "fences", "threads"]),
        )
        shared = [name for name in database.columns[left] if name in database.columns[right]]
        terms = [
            f"b.{key} {rng.choice(['=', '=', 'IS'])} a.{key}" for key in rng.sample(shared, rng.randrange(3))
        ]
        if right in INTERVAL_TABLES:
            terms += [f"b.ts {rng.choice(['<', '<='])} a.end_ts", f"b.end_ts {rng.choice(['>', '>='])} a.ts"]
        elif right == "threads":
            terms += [f"b.{rng.choice(['utid', 'name'])} = a.{rng.choice(database.columns[left])}"]
        else:
            terms += ["b.ts BETWEEN a.ts AND a.end_ts"]
        on = " AND ".join([*terms, database.where(rng, right, "b")])
        join, where = rng.choice(["JOIN", "LEFT JOIN", "CROSS JOIN"]), database.where(rng, left, "a")
        key = database.columns[right][0]
        found += database.check_same_rows(
            f"SELECT a.id, b.{key} FROM @{left} a {join} @{right} b ON {on} WHERE {where}"
        )
        database.check_same_rows(
            f"SELECT a.id, (SELECT b.{key} FROM @{right} b WHERE {on} ORDER BY b.{key} DESC LIMIT 1)"
            f" FROM @{left} a WHERE {where}"
        )
    assert found > 1000


def test_a_number_equals_a_text_by_the_other_sides_affinity(setting):
    database, _ = setting
    database.connection.executescript(
        "CREATE TABLE typed(i INTEGER, t TEXT, b); INSERT INTO typed VALUES (7, 7, 7), ('7.0', '7.0', '7.0')"
    )
    for column in "itb":
        assert database.check_same_rows(
            f"SELECT s.id FROM typed CROSS JOIN @thread_slices s ON s.name = {column}"
        )
        database.check_same_rows(f"SELECT id FROM @thread_slices WHERE name IN (SELECT {column} FROM typed)")
        assert database.check_same_rows(
            f"SELECT s.id FROM typed CROSS JOIN @cpu_slices s ON s.tid = {column}"
        )


OUTER_JOINS = ["LEFT JOIN"] * 3 + ["JOIN"]
if sqlite3.sqlite_version_info >= (3, 39):
    OUTER_JOINS += ["RIGHT JOIN", "FULL JOIN"]
THREAD_TABLES = ["cpu_slices", "thread_slices", "thread_states", "async_slices"]


def test_any_table_may_be_named_in_any_on_clause(setting):
    database, rng = setting
    found = 0
    for _ in range(120):
        tables = dict(zip("abc", rng.choices(THREAD_TABLES, k=rng.choice([2, 2, 3])), strict=False))
        aliases, source = list(tables), f"@{tables['a']} a"

        def term(visible, tables=tables):
            alias = rng.choice(visible)
            null_test = (
                f"{alias}.{rng.choice(database.columns[tables[alias]])} {rng.choice(['NOTNULL', 'ISNULL'])}"
            )
            return rng.choice([null_test, database.condition(rng, tables[alias], alias)])

        for count, alias in enumerate(aliases[1:], 1):
            other = rng.choice(aliases[:count])
            link = rng.choice([f"{alias}.id = {other}.id", f"{alias}.ts = {other}.end_ts"])
            terms = [link, *(term(aliases[: count + 1]) for _ in range(rng.randrange(3)))]
            source += f" {rng.choice(OUTER_JOINS)} @{tables[alias]} {alias} ON {' AND '.join(terms)}"
        where = rng.choice(["1", term(aliases)])
        found += database.check_same_rows(
            f"SELECT {', '.join(a + '.id' for a in aliases)} FROM {source} WHERE {where}"
        )
    assert found > 3000


def test_a_subquery_that_wants_its_first_row(setting):
    """Enough of them run that the search goes over from sorting its matches to an index in that order."""
    database, rng = setting
    for _ in range(100):
        table = rng.choice(INTERVAL_TABLES)
        columns = database.columns[table]
        listed, ranged = rng.choice(columns), rng.choice(["ts", "end_ts", "dur", "id"])
        values = ", ".join(database.value(rng, table, listed) for _ in range(4))
        terms = [f"b.{ranged} {rng.choice(['<', '<=', '>', '>='])} a.{ranged}"]
        choices = [
            f"b.{listed} IN ({values})",
            f"b.{columns[5]} = a.{columns[5]}",
            database.listing(rng, table, "b"),
        ]
        terms += rng.sample(choices, rng.randrange(4))
        key, direction = rng.choice([ranged, "ts", "end_ts", rng.choice(columns)]), rng.choice(["", "DESC"])
        source = f"FROM @{table} b WHERE {' AND '.join(terms)}"
        subquery = rng.choice(
            [
                f"(SELECT b.{key} {source} ORDER BY b.{key} {direction} LIMIT 1 OFFSET 1)",
                f"(SELECT b.id {source} ORDER BY b.{key} {direction}, b.id {rng.choice(['', 'DESC'])} LIMIT 1)",
                f"(SELECT {rng.choice(['min', 'max'])}(b.{key}) {source})",
                f"EXISTS (SELECT 1 {source})",
            ]
        )
        assert database.check_same_rows(f"SELECT a.id, {subquery} FROM @{table} a WHERE a.id % 3 = 0")


def test_subqueries_and_row_values(setting):
    database, rng = setting
    found = 0
    for _ in range(150):
        outer, inner = rng.choices(THREAD_TABLES, k=2)
        keys = ", ".join(rng.sample(["id", "ts", "dur", "utid", "pid", "thread_name"], rng.choice([1, 2, 2])))
        select = f"SELECT {keys} FROM @{inner} b WHERE {database.where(rng, inner, 'b')}"
        operator = rng.choice(["IN", "IN", "NOT IN", "<", ">=", "=", "IS"])
        first = "" if "IN" in operator else "ORDER BY id LIMIT 1"
        where = f"({keys}) {operator} ({select} {first}) AND {database.where(rng, outer, 'a')}"
        found += database.check_same_rows(f"SELECT id FROM @{outer} a WHERE {where}")
    assert found > 500


@pytest.mark.parametrize(
    ("table", "text"), [("events", "payload"), ("events", "args"), ("thread_slices", "args")]
)
def test_a_join_on_a_computed_text(setting, table, text):
    database, rng = setting
    for more in ["1", "1", "b.name = a.name", "b.ts > a.ts", database.where(rng, table, "b")]:
        source = f"@{table} a LEFT JOIN @{table} b ON b.{text} {rng.choice(['=', 'IS'])} a.{text} AND {more}"
        assert database.check_same_rows(
            f"SELECT a.id, count(b.id), max(b.id), min(b.{text}) FROM {source} GROUP BY 1"
        )


def test_several_traces_and_clocks_in_one_statement(tmp_path):
    connection, rng = connect(), random.Random(4)
    paths = [tmp_path / str(seed) for seed in range(6)]
    connection.executescript(
        f"CREATE TABLE runs(path); CREATE TABLE copy({', '.join(columns_of(connection, 'thread_states'))}, trace, clock)"
    )
    for seed, path in enumerate(paths):
        path.write_text(random_trace(seed, events=200))
        connection.execute("INSERT INTO runs VALUES (?)", (str(path),))
        for clock in "trace", "parent":
            connection.execute(
                "INSERT INTO copy SELECT *, trace, clock FROM thread_states(?, ?)", (str(path), clock)
            )
    rows(connection, "SELECT ftrace_open(?)", str(paths[0]))

    def branch():
        one, other = (quoted(path) for path in rng.sample(paths, 2))
        trace = rng.choice([f"t.trace = {one}", f"t.trace IN ({one}, {other})"])
        rest = rng.choice(
            ["t.state = 'Running'", f"t.id < {rng.randrange(30)}", f"t.tid = {rng.randrange(9)}"]
        )
        return f"({trace} AND t.clock = '{rng.choice(['trace', 'parent'])}' AND {rest})"

    for _ in range(100):
        where = rng.choice(
            [
                " OR ".join(branch() for _ in range(rng.randint(1, 3))),
                "t.trace = runs.path AND t.clock = 'trace' AND (t.id = 3 OR t.tid = 2 OR t.cpu = 1)",
            ]
        )
        ours, copy = (
            Counter(
                rows(connection, f"SELECT t.trace, t.clock, t.id, t.ts FROM runs, {table} t WHERE {where}")
            )
            for table in ("thread_states", "copy")
        )
        assert ours == copy, where
    both = "SELECT min(a.rowid = a.id AND b.rowid = b.id) FROM thread_states(?) a, thread_states(?) b"
    assert rows(connection, both, str(paths[1]), str(paths[2])) == [(1,)]


@pytest.mark.skipif(sqlite3.sqlite_version_info < (3, 39), reason="it has no RIGHT JOIN")
@pytest.mark.parametrize("join", ["RIGHT JOIN", "right /* hidden */ outer join"])
def test_a_right_join_to_a_named_trace_is_right_or_refused(tmp_path, join):
    for seed in range(2):
        (tmp_path / str(seed)).write_text(random_trace(seed, events=200))
    connection, other = connect(tmp_path / "0"), f"threads ({quoted(tmp_path / '1')}) b"
    expected = rows(connection, f"SELECT count(a.tid) FROM {other} LEFT JOIN threads a USING (tid)")
    assert expected != [(0,)]
    connection.execute(f"CREATE TEMP VIEW v AS SELECT count(a.tid) FROM threads a {join} {other} USING (tid)")
    with_clock = f"SELECT count(a.tid) FROM threads a {join} {other} ON a.tid = b.tid AND b.clock = 'trace'"
    for sql in "SELECT * FROM v", with_clock:
        if sqlite3.sqlite_version_info < (3, 42):
            with pytest.raises(sqlite3.OperationalError, match="write LEFT JOIN"):
                rows(connection, sql)
        else:
            assert rows(connection, sql) == expected
    assert rows(connection, f"SELECT b.trace FROM threads a {join} threads b USING (tid)")
    assert rows(connection, f"SELECT a.trace FROM threads a {join} json_each('[1]') ON value = tid")
