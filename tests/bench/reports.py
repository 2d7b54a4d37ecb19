"""Times each report against the import, and on traces of awkward shapes."""

import time

import traces
from support import columns_of, connect, rows
from support.shapes import SHAPES, shaped_trace


def first_run(path, sql):
    """The seconds that the import takes, and then the query. A second run would find the report made."""
    connection = connect()
    start = time.perf_counter()
    rows(connection, "SELECT ftrace_open(?)", str(path))
    imported = time.perf_counter()
    rows(connection, sql)
    finished = time.perf_counter()
    connection.close()
    return imported - start, finished - imported


def best_first_run(path, sql, tries=3):
    return [min(times) for times in zip(*[first_run(path, sql) for _ in range(tries)])]


def whole_reports():
    """For each report, a query that makes every row and reads a duration, or else the first column, of each."""
    connection = connect()
    for (name,) in rows(connection, "SELECT name FROM ftrace_help WHERE kind = 'report'"):
        columns = columns_of(connection, name)
        column = next((column for column in columns if column.endswith("_dur")), columns[0])
        yield name, f"SELECT count({column}) FROM {name}"


def against_import(path, show):
    queries = {
        **dict(whole_reports()),
        "why, of every frame": "SELECT count(w.dur) FROM thread_slices s JOIN why(s.utid, s.ts, s.end_ts) w"
        " WHERE s.name = 'frame'",
        "ftrace_page": "SELECT length(ftrace_page())",
    }
    for label, sql in queries.items():
        importing, seconds = best_first_run(path, sql)
        show(label, seconds, f"{seconds / importing:.2f} x the import")


def on_shapes(show, frames=4000):
    """Shows the report that grows most, of those that take long enough to be timed."""
    queries = {**dict(whole_reports()), "critical_path": "SELECT count(dur) FROM critical_path(1)"}
    traces.FOLDER.mkdir(parents=True, exist_ok=True)
    few, many = traces.FOLDER / "few-frames.txt", traces.FOLDER / "many-frames.txt"
    for shape in SHAPES:
        few.write_text(shaped_trace(shape, frames))
        many.write_text(shaped_trace(shape, frames * 10))
        times = {
            name: [best_first_run(path, sql)[1] for path in (few, many)] for name, sql in queries.items()
        }
        slowest = max(more for _, more in times.values())
        growth, name = max((more / less, name) for name, (less, more) in times.items() if more > slowest / 10)
        show(shape, times[name][1], f"{growth:.1f} x a tenth of the frames (linear: 10), for {name}")
