"""The Python package, in fresh virtual environments."""

import csv
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import STALLS, TRACE, VERSION, example, install, output
from support import FIXTURES, ROOT, connect, one

PROBE = """
import importlib.metadata, os, sqlite3, sqlite_ftrace
conn = sqlite3.connect(":memory:")
sqlite_ftrace.load(conn)
print(*conn.execute("SELECT count(*), ftrace_version() FROM reclaim_stalls('trace.txt')").fetchone())
print(importlib.metadata.version("sqlite-ftrace"), os.path.isfile(sqlite_ftrace.loadable_path()))
"""


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    """Has the package, and Debian's pandas, Dask and mypy."""
    return install(tmp_path_factory.mktemp("venv"), wheel, "--system-site-packages")


def test_the_documented_install_brings_the_package_and_its_commands(wheel, tmp_path):
    build, *commands = example("hosts.md", "sh", "venv").splitlines()
    assert build == "make deps wheel"
    shutil.copytree(wheel.parent, "build/dist")
    output(" && ".join([f"export HOME='{tmp_path}'", *commands]))
    programs = tmp_path / "ftrace-env/bin"
    assert output([programs / "python", "-c", PROBE]).split() == [str(STALLS), VERSION, VERSION, "True"]
    alone = {"PATH": str(programs)}
    assert "reclaim" in output(["ftrace-report", "trace.txt", "-o", "trace.html"], env=alone)
    output(["ftrace-export", "trace.txt", "trace.db"], env=alone)
    assert Path("trace.html").stat().st_size and Path("trace.db").stat().st_size


def test_from_a_git_url(tmp_path):
    clone = tmp_path / "clone"
    for name in "ext", "parsers", "sql":
        shutil.copytree(ROOT / name, clone / name)
    shutil.copy(ROOT / "Makefile", clone)
    output(
        "git init -q && git add . && git -c user.name=test -c user.email=test@localhost commit -qm test",
        cwd=clone,
    )
    python = install(tmp_path / "venv", f"git+file://{clone}#subdirectory=ext/packaging/python")
    assert output([python, "-c", PROBE]).split() == [str(STALLS), VERSION, VERSION, "True"]


def test_pandas(python):
    printed = output([python, "-c", example("hosts.md", "python", "groupby")])
    assert sum(int(row["dur"]) for row in csv.DictReader(printed.splitlines())) == STALLS


def test_dask_gathers_a_folder_and_reports_what_it_cannot_read(python):
    Path("traces").mkdir()
    for trace in TRACE, FIXTURES / "linux-6.12/trace.dat", FIXTURES / "linux-6.12/facts.txt":
        shutil.copy(trace, "traces")
    Path("many.py").write_text(example("hosts.md", "python", "dask"))
    output([python, "many.py"])
    results = {
        Path(row["trace"]).name: row for row in csv.DictReader(Path("results.csv").read_text().splitlines())
    }
    assert float(results["tgid.txt"]["stalls"]) == float(results["trace.dat"]["stalls"]) == STALLS
    assert "cannot read" in results["facts.txt"]["trace_error"] and not results["tgid.txt"]["trace_error"]


def test_polars(conda_python):
    printed = output([conda_python, "-c", example("hosts.md", "python", "polars")])
    assert sum(int(row["len"]) for row in csv.DictReader(printed.splitlines())) == STALLS


def test_duckdb(conda_python):
    longest = one(connect(TRACE), "SELECT max(dur) FROM reclaim_stalls")
    assert output([conda_python, "-c", example("hosts.md", "python", "duckdb")]) == f"{STALLS} {longest}\n"


def test_a_notebook_gets_a_picture_and_the_page(conda_python):
    script = """
import sys, IPython
shell = IPython.InteractiveShell()
for cell in sys.argv[1:]:
    formats, _ = shell.display_formatter.format(shell.run_cell(cell).result)
    print(*((kind, text.split()[0]) for kind, text in formats.items() if kind != "text/plain"), file=sys.stderr)
"""
    cells = example("hosts.md", "python", "ftrace_cdf"), "sqlite_ftrace.show(conn)"
    ran = subprocess.run([conda_python, "-c", script, *cells], capture_output=True, text=True)
    assert ran.stderr.splitlines() == ["('image/svg+xml', '<svg')", "('text/html', '<iframe')"]


def test_it_is_typed(python):
    Path("use.py").write_text("import sqlite_ftrace\nreveal_type(sqlite_ftrace.connect('x'))\n")
    assert "Connection" in output([python, "-m", "mypy", "--strict", "use.py"])


def test_sql_cannot_load_other_extensions_afterwards(python):
    script = "import sqlite_ftrace as f; f.connect().execute('SELECT load_extension(?)', [f.loadable_path()])"
    assert "not authorized" in subprocess.run([python, "-c", script], capture_output=True, text=True).stderr


def test_a_python_that_cannot_load_extensions_is_told_why(python):
    script = "import sqlite_ftrace; sqlite_ftrace.load(object())"
    ran = subprocess.run([python, "-c", script], capture_output=True, text=True)
    assert "NotSupportedError" in ran.stderr and "--enable-loadable-sqlite-extensions" in ran.stderr


@pytest.mark.parametrize(
    ("call", "raised"),
    [
        ("connect('/dev/stdin')", "KeyboardInterrupt"),
        ("connect().execute(\"SELECT * FROM threads('/dev/stdin')\")", "OperationalError: interrupted"),
    ],
)
def test_ctrl_c_stops_an_import(python, call, raised):
    script = (
        f"import signal, sqlite_ftrace; signal.signal(2, signal.default_int_handler); sqlite_ftrace.{call}"
    )
    with subprocess.Popen([python, "-c", script], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(TRACE.read_bytes())  # returns once the import is under way
        process.send_signal(signal.SIGINT)
        assert process.wait(60) and process.stderr.read().decode().strip().endswith(raised)
