"""Datasette in a browser, JDBC and Node, each as docs/hosts.md has it."""

import base64
import contextlib
import os
import re
import shutil
import sqlite3
import subprocess
from pathlib import Path
from urllib.parse import urlencode

from conftest import STALLS, TRACE, example, output
from support import FIXTURES, ROOT

CONDA = ROOT / "build/conda"


@contextlib.contextmanager
def datasette(python, command):
    """The address of a server that has two runs."""
    Path("traces").mkdir()
    shutil.copy(TRACE, "traces/heavy.txt")
    shutil.copy(FIXTURES / "families/direct-reclaim.txt", "traces/light.txt")
    with sqlite3.connect("runs.db") as runs:
        runs.execute("CREATE TABLE runs (build, path)")
        runs.execute("INSERT INTO runs VALUES ('a', 'heavy.txt'), ('b', 'light.txt')")
    command = f"exec env {command.strip().replace('datasette', f'{python} -m datasette')} --port 0"
    with subprocess.Popen(command, shell=True, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[0] for line in server.stderr if (found := re.search(r"http://[\d.]+:\d+", line)))
        finally:
            server.terminate()


def page(address, sql):
    """The page for a query, as Chromium has it after running its scripts."""
    quiet = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    browser = [
        "chromium",
        "--headless",
        *quiet.split(),
        "--disable-sync",
        "--user-data-dir=profile",
        *as_root,
    ]
    return output([*browser, "--dump-dom", f"{address}/runs?{urlencode({'sql': sql})}"])


def test_datasette_joins_traces_with_a_table_draws_and_is_confined(conda_python):
    with datasette(conda_python, example("hosts.md", "sh", "datasette")) as address:
        shown = page(address, example("hosts.md", "sqlite"))
        assert re.findall(r'<td class="col-\w+">(.*?)</td>', shown) == ["a", str(STALLS), "b", "2"]
        drawn = page(address, "SELECT ftrace_cdf('stalls', dur) FROM reclaim_stalls('heavy.txt')")
        [picture] = re.findall(r'<img [^>]*src="data:image/svg\+xml;base64,(.*?)"', drawn)
        assert f"stalls\n{STALLS} values" in base64.b64decode(picture).decode()
        refused = page(address, "SELECT * FROM threads('../trace.txt')")
        assert "ftrace: cannot read" in refused and "<td" not in refused
        assert "not authorized" in page(address, "SELECT load_extension('ftrace')")


def test_datasette_gets_no_extension_unless_it_is_confined(conda_python):
    with datasette(conda_python, "datasette runs.db") as address:
        assert "no such function: ftrace_version" in page(address, "SELECT ftrace_version()")


def test_jdbc(installed):
    Path("Stalls.java").write_text(example("hosts.md", "java"))
    assert output(example("hosts.md", "sh", "Stalls.java")) == f"{STALLS}\n"


def test_node(installed, monkeypatch):
    monkeypatch.setenv("NODE_PATH", str(ROOT / "build/hosts/node_modules"))
    assert output([CONDA / "nodejs/bin/node", "-e", example("hosts.md", "js")]) == f"{STALLS}\n"
