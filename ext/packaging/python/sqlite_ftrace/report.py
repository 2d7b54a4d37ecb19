"""Prints what is wrong in a trace, and can write a page that shows it."""

from __future__ import annotations

import argparse
import shutil
import sys
import textwrap
from pathlib import Path

from . import command
from .connection import connect

HIGH_FINDING_STATUS = 3


def print_finding(rank: int, severity: str, kind: str, summary: str) -> None:
    heading, text = command.printable(f"{rank}. {kind} ({severity})"), command.printable(summary)
    if sys.stdout.isatty():
        heading = f"\033[1m{heading}\033[0m"
        text = "\n   ".join(textwrap.wrap(text, max(shutil.get_terminal_size().columns - 4, 20)))
    print(f"{heading}\n   {text}".encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))


def report(options: argparse.Namespace) -> int:
    if options.output:
        command.check_output(options.output, options.trace)
    conn = connect()
    for path in options.define:
        conn.execute("SELECT ftrace_define(?, ?)", [path.stem, path.read_text("utf-8-sig")])
    command.open_trace(conn, options)

    command.show_step("Looking for what is wrong")
    findings = conn.execute("SELECT rank, severity, kind, summary FROM findings ORDER BY rank").fetchall()
    if options.output:
        command.show_step("Writing the page")
        [page] = conn.execute("SELECT CAST(ftrace_page() AS BLOB)").fetchone()
        options.output.write_bytes(page)
    command.show_step("")

    for finding in findings:
        print_finding(*finding)
    if not findings:
        [events] = conn.execute("SELECT value FROM trace_info WHERE name = 'events'").fetchone()
        print("Nothing wrong was found." if events else "The trace has no events.")
    has_high = any(severity == "high" for _, severity, *_ in findings)
    return HIGH_FINDING_STATUS if has_high and options.fail_on_high else 0


def main() -> int:
    parser = command.new_parser("ftrace-report", __doc__)
    add = parser.add_argument
    add("-o", "--output", metavar="PAGE.html", type=Path, help="write the page to this file")
    add(
        "--fail-on-high",
        action="store_true",
        help=f"exit with status {HIGH_FINDING_STATUS} if a finding is high, for CI",
    )
    add(
        "--define",
        metavar="FILE.sql",
        type=Path,
        action="append",
        default=[],
        help="add a report or a kind of finding of your own",
    )
    return command.run(parser, report)
