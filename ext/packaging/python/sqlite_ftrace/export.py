"""Copies a trace's tables and reports into an ordinary SQLite file."""

from __future__ import annotations

import argparse
import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

from . import command
from .connection import connect

# Each of these columns leads an index, followed by the other where the table has it.
INDEXES = {"ts": None, "utid": "ts", "cpu": "ts", "name": "ts", "parent_id": None}


def quoted(text: str, mark: str = '"') -> str:
    return mark + text.replace(mark, 2 * mark) + mark


def copy_table(conn: sqlite3.Connection, table: str, with_hidden: bool) -> None:
    """In a name, main is the copy and temp is the extension's table."""
    described = "SELECT column_name, ifnull(type, '') FROM ftrace_help WHERE kind = 'column' AND name = ?"
    types = {
        column: kind.removesuffix("HIDDEN") + (" PRIMARY KEY" if column == "id" else "")
        for column, kind in conn.execute(described, [table])
        if with_hidden or not kind.endswith("HIDDEN")
    }
    conn.execute(f"CREATE TABLE main.{table} ({', '.join(f'{quoted(c)} {types[c]}' for c in types)})")
    conn.execute(f"INSERT INTO main.{table} SELECT {', '.join(map(quoted, types))} FROM temp.{table}")
    for leading, following in INDEXES.items():
        if leading in types:
            key = f"{leading}, {following}" if following in types else leading
            conn.execute(f"CREATE INDEX main.{table}_by_{leading} ON {table} ({key})")


def copy_tracepoint(conn: sqlite3.Connection, event: str, options: argparse.Namespace) -> None:
    arguments = ", ".join(quoted(text, "'") for text in (options.trace, event, options.clock))
    hidden = ", common_ts, common_cpu, common_tid, stack" if options.hidden else ""
    conn.execute(f"CREATE VIRTUAL TABLE temp.copied USING tracepoint({arguments})")
    conn.execute(f"CREATE TABLE main.{quoted(event)} AS SELECT *{hidden} FROM temp.copied")
    conn.execute("DROP TABLE temp.copied")
    conn.execute(f"CREATE INDEX main.{quoted(event + '_by_event_id')} ON {quoted(event)} (event_id)")


def copy_trace(conn: sqlite3.Connection, options: argparse.Namespace) -> None:
    conn.executescript("PRAGMA journal_mode = OFF; BEGIN")
    command.open_trace(conn, options, options.clock)
    for (table,) in conn.execute("SELECT name FROM ftrace_help WHERE kind IN ('table', 'report')").fetchall():
        # runqueue_blame can have many more rows than the trace has events.
        if table != "runqueue_blame" and not (table == "events" and options.no_events):
            command.show_step(f"Copying {table}")
            copy_table(conn, table, options.hidden)
    for event in dict.fromkeys(options.tracepoint):
        copy_tracepoint(conn, event, options)
    conn.execute("ANALYZE main")
    conn.commit()
    command.show_step("")


def export(options: argparse.Namespace) -> int:
    database = options.database
    command.check_output(database, options.trace)
    if database.exists() and not options.force:
        raise command.Refusal(f"{database} exists; --force replaces it")
    partial = Path(f"{database.absolute()}.partial-{secrets.token_hex(4)}")
    try:
        partial.touch(exist_ok=False)
        with closing(connect(database=partial)) as conn:
            copy_trace(conn, options)
        partial.replace(database)
    finally:
        partial.unlink(missing_ok=True)
    return 0


def main() -> int:
    parser = command.new_parser("ftrace-export", __doc__)
    add = parser.add_argument
    add("database", metavar="DATABASE", type=Path, help="the file to write")
    add("--clock", choices=["trace", "parent", "realtime"], default="trace", help="shift the times")
    add("--no-events", action="store_true", help="leave out the table events, which is most of the size")
    add("--hidden", action="store_true", help="add the hidden columns, such as stack")
    add("--tracepoint", metavar="EVENT", action="append", default=[], help="add this event's table")
    add("--force", action="store_true", help="replace an existing file")
    return command.run(parser, export)
