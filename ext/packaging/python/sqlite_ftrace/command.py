"""What ftrace-report and ftrace-export share: arguments, signals, errors and progress."""

from __future__ import annotations

import argparse
import os
import signal
import sqlite3
import sys
from collections.abc import Callable
from pathlib import Path

from .connection import connect
from .progress import draw_bar, draw_line


class Refusal(Exception):
    """The command will not do what it was asked."""


def new_parser(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=name, description=description)
    parser.add_argument(
        "trace", metavar="TRACE", help="a trace in any format; TRACE#FROM..TO is a part of it"
    )
    parser.add_argument(
        "--symbols",
        metavar="PATH",
        action="append",
        default=[],
        help="name functions from this copy of kallsyms or folder of programs",
    )
    return parser


def run(parser: argparse.ArgumentParser, work: Callable[[argparse.Namespace], int]) -> int:
    """Returns the exit status of `work`, or 1 if it fails. A signal unwinds it, so that it can clean up."""
    for number in signal.SIGHUP, signal.SIGTERM:
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        [release] = connect().execute("SELECT ftrace_version()").fetchone()
        parser.add_argument("--version", action="version", version=f"{parser.prog} {release}")
        return work(parser.parse_args())
    except (Refusal, OSError, UnicodeError, sqlite3.Error) as error:
        message = str(error).removeprefix("ftrace: ")
    except MemoryError:
        message = "out of memory; read a part of the trace, as TRACE#FROM..TO in seconds"
    except KeyboardInterrupt:
        message = "interrupted"
    show_step("")
    print(f"{parser.prog}: {printable(message)}", file=sys.stderr)
    return 1


def printable(text: str) -> str:
    """A trace's text must not be able to send a terminal commands."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def show_step(text: str) -> None:
    if sys.stderr.isatty():
        draw_line(text)


def show_import(done: int, total: int | None) -> None:
    if total:
        draw_bar(done, total, f"Reading {done // 10**6} of {total // 10**6} MB")
    else:
        draw_line(f"Reading {done // 10**6} MB")


def open_trace(conn: sqlite3.Connection, options: argparse.Namespace, clock: str = "trace") -> None:
    conn.set_progress_handler(lambda: 0, 50_000)  # lets a signal stop a long statement
    if sys.stderr.isatty():
        conn.create_function("show_import", 2, show_import)
        conn.execute("SELECT ftrace_progress('show_import')")
    show_step("Reading the trace")
    for path in options.symbols:
        conn.execute("SELECT ftrace_symbols(?)", [os.fsencode(path)])
    conn.execute("SELECT ftrace_open(?, ?)", [os.fsencode(options.trace), clock])


def check_output(output: Path, trace: str) -> None:
    if output.is_dir():
        raise Refusal(f"{output} is a directory")
    if not output.parent.is_dir():
        raise Refusal(f"{output.parent} is not a directory")
    # The trace's path may end in a window, or continue into an archive.
    files = [Path(trace), Path(trace.rpartition("#")[0]), *Path(trace).parents]
    if output.exists() and any(file.exists() and file.samefile(output) for file in files):
        raise Refusal(f"{output} is the trace")
