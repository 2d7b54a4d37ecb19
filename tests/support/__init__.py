"""What the tests share: where things are, and how to run SQL in the shell or from Python."""

import os
import sqlite3
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
BUILD = ROOT / os.environ.get("FTRACE_BUILD", "build/release")
EXTENSION = ROOT / os.environ.get("FTRACE_EXTENSION", "ftrace.so")
SANITIZED = "libasan" in os.environ.get("LD_PRELOAD", "")
# What runs the programs of BUILD, if they are for another processor.
EMULATOR = os.environ.get("FTRACE_EMULATOR", "").split()


def run(command, *, env=None, **options):
    """Runs a program that uses our code, with the leak check on if this is a sanitizer run."""
    environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=1", **(env or {})}
    options = {"cwd": ROOT, "timeout": 300, "encoding": "utf-8", **options}
    if BUILD in Path(command[0]).parents:
        command = [*EMULATOR, *command]
    return subprocess.run(command, env=environment, capture_output=True, **options)


def run_tool(command, **options):
    """Runs a program that is not under test, and returns its output as bytes."""
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    return subprocess.run(command, env=environment, capture_output=True, check=True, **options).stdout


def sqlite_command(*statements):
    """The sqlite3 shell with the extension loaded, and without the user's settings."""
    options = ["-bail", "-batch", "-init", os.devnull, "-cmd", f".load '{EXTENSION}'"]
    return ["sqlite3", *options, ":memory:", *statements]


def shell(script, launcher=(), **options):
    """Runs a script in the sqlite3 shell with the extension loaded."""
    return run([*launcher, *sqlite_command()], input=script, **options)


def connect(trace=None, database=":memory:", **options):
    """A connection with the extension loaded, and `trace` as its current trace."""
    connection = sqlite3.connect(database, **options)
    connection.enable_load_extension(True)
    connection.load_extension(str(EXTENSION))
    if trace is not None:
        connection.execute("SELECT ftrace_open(?)", (str(trace),)).fetchall()
    return connection


def opened(folder, content):
    """A connection whose current trace is a new file of this text or these bytes."""
    path = folder / "trace"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return connect(path)


def refusal(path):
    """The message with which a file is refused, which must name the file."""
    try:
        connect(path)
    except sqlite3.Error as error:
        assert str(path) in str(error)
        return str(error)
    raise AssertionError(f"{path} was not refused")


def rows(connection, sql, *parameters):
    return connection.execute(sql, parameters).fetchall()


def one(connection, sql, *parameters):
    """The only value of a query's only row."""
    [(value,)] = rows(connection, sql, *parameters)
    return value


def outlast_a_poll():
    """A statement that calls this between two jobs is polled by the second, however fast the machine is."""
    time.sleep(0.06)


# A job that asks whether to go on, to come before that call.
SHORT_JOB = "(SELECT ftrace_svg('a', 0, 1, 'a'))"


def quoted(text):
    return "'" + str(text).replace("'", "''") + "'"


def fixture_bytes(name):
    """A fixture's content, decompressed if it is stored as .zst."""
    path = FIXTURES / name
    return run_tool(["zstd", "-dc", path]) if path.suffix == ".zst" else path.read_bytes()


TABLES = (
    "cpu_slices thread_slices irq_slices async_slices thread_states counters fences events threads processes"
    " trace_info import_errors"
).split()


def columns_of(connection, table):
    return [name for (name,) in rows(connection, "SELECT name FROM pragma_table_info(?)", table)]


def problems(db):
    return [kind for (kind,) in rows(db, "SELECT kind FROM import_errors ORDER BY kind")]
