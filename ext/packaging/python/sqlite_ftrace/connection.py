"""Connections that have the extension."""

from __future__ import annotations

import os
import sqlite3
import sys
from pathlib import Path


def loadable_path() -> str:
    """The extension's file, for a host that loads it by path."""
    package = Path(__file__).resolve().parent
    folder = package if (package / "ftrace.so").exists() else package / "../../../.."  # in a checkout
    return os.environ.get("FTRACE_EXTENSION") or str(folder / "ftrace.so")


def load(conn: sqlite3.Connection) -> None:
    """Adds ftrace's tables and functions to a connection, and leaves the loading of extensions off."""
    if not hasattr(conn, "enable_load_extension"):
        raise sqlite3.NotSupportedError(
            f"This Python ({sys.executable}) cannot load SQLite extensions: it was built without"
            " --enable-loadable-sqlite-extensions. Use one that can, such as Debian's /usr/bin/python3 or"
            " conda-forge's."
        )
    conn.enable_load_extension(True)
    try:
        conn.load_extension(loadable_path())
    finally:
        conn.enable_load_extension(False)
    # Python acts on a signal only while it runs Python code. Ctrl-C makes this raise, which stops the import.
    conn.create_function("ftrace_poll", 0, lambda: 0)


def connect(
    trace: str | os.PathLike[str] | None = None,
    clock: str = "trace",
    *,
    database: str | os.PathLike[str] = ":memory:",
) -> sqlite3.Connection:
    """Opens `database` with the extension loaded, and imports `trace` as its current trace."""
    conn = sqlite3.connect(database)
    try:
        load(conn)
        if trace is not None:
            conn.execute("SELECT ftrace_open(?, ?)", (os.fsencode(trace), clock)).fetchall()
    except sqlite3.Error as error:
        conn.close()
        if str(error) == "interrupted":
            raise KeyboardInterrupt from None
        raise
    return conn
