"""Measures the extension against baselines of the same run. Each figure is the best of several tries."""

import argparse
import sqlite3
from pathlib import Path

import imports
import queries
import reports
import traces
from perfetto_traces import tiled_perfetto
from support import FIXTURES, connect, one
from timing import best_of, querying, show


def opened(path):
    connection = connect(path)
    middle = one(connection, "SELECT sum(value) / 2 FROM trace_info WHERE name IN ('start_ts', 'end_ts')")
    busiest = one(connection, "SELECT utid FROM thread_slices WHERE depth = 1 LIMIT 1")
    return connection, {"t": middle, "utid": busiest}


def bench_queries(options):
    connection, parameters = opened(options.trace)
    plain = connect(options.trace)
    for table, indexes in queries.INDEXES.items():
        plain.execute(f"CREATE TABLE main.{table} AS SELECT * FROM temp.{table}")
        for number, columns in enumerate(indexes):
            plain.execute(f"CREATE INDEX {table}_{number} ON {table}({columns})")
    plain.execute("ANALYZE")
    for label, sql in queries.EVERYDAY.items():
        first = querying(connection, sql, parameters)()
        ours, theirs = best_of(3, querying(connection, sql, parameters), querying(plain, sql, parameters))
        show(label, ours, f"{ours / theirs:.2f} x an indexed copy; first run {first * 1000:.0f} ms")


def bench_joins(options):
    connection, parameters = opened(options.trace)
    for label, sql in queries.INTERVAL_JOINS.items():
        first, (matches, _) = querying(connection, sql, parameters)(), connection.execute(sql).fetchone()
        show(
            label,
            *best_of(2, querying(connection, sql, parameters)),
            f"{matches:,} matches; first run {first * 1000:.0f} ms",
        )


def bench_events(options):
    for kind, path in ("text", options.trace), ("dat", options.dat):
        connection, parameters = opened(path)
        times = {label: querying(connection, sql, parameters)() for label, sql in queries.EVENTS.items()}
        for label, seconds in times.items():
            share = seconds / times["every payload"]
            show(f"{kind}: {label}", seconds, f"{share:.3f} x reading every payload; first run")


def bench_tracepoints(options):
    for label, sql in queries.TRACEPOINTS.items():
        importing, seconds = reports.best_first_run(options.trace, sql)
        show(label, seconds, f"{seconds / importing:.2f} x the import; first run")
    importing, seconds = reports.best_first_run(tiled_perfetto(28), "SELECT * FROM sched_switch LIMIT 1")
    show("Perfetto: the first row", seconds, f"{seconds / importing:.2f} x the import; first run")


def bench_reports(options):
    reports.against_import(options.trace, show)


def bench_shapes(_):
    reports.on_shapes(show)


PARTS = {
    name[len("bench_") :]: part
    for name, part in {**vars(imports), **globals()}.items()
    if name.startswith("bench_")
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[[], *PARTS], default=[])
    parser.add_argument("--trace", type=Path)
    parser.add_argument("--phone", type=Path, help="a Perfetto trace from Android, for `varied`")
    parser.add_argument("--dat", type=Path, default=FIXTURES / "linux-6.12-busy/trace.dat")
    parser.add_argument(
        "--copies", type=int, default=2, help="of the smaller trace in `scaling`; 14 are 1 GB"
    )
    options = parser.parse_args()
    options.trace = options.trace or traces.tiled(14)
    print(f"SQLite {sqlite3.sqlite_version}, {options.trace.name}")
    for name in options.parts or PARTS:
        print(name)
        PARTS[name](options)


if __name__ == "__main__":
    main()
