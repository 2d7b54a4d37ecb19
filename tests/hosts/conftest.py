"""What the host tests share: a folder outside the checkout, an installed extension, and the docs' examples."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support import FIXTURES, ROOT

TRACE = FIXTURES / "linux-6.12/tgid.txt"
STALLS = TRACE.read_text().count(": mm_vmscan_direct_reclaim_begin: ")
VERSION = (ROOT / "ext/version.h").read_text().split('"')[1]


def output(command, **options):
    """Runs a command that must succeed. A string goes to the shell."""
    options = {"shell": isinstance(command, str), "timeout": 600, **options}
    ran = subprocess.run(command, capture_output=True, text=True, **options)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def make(*arguments):
    return output(["make", "-s", f"-j{os.cpu_count()}", "-C", ROOT, *arguments])


def example(page, language, containing=""):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)
    [block] = [block for block in blocks if containing in block]
    return block


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    make("wheel", f"DIST={folder}")
    [built] = folder.iterdir()
    return built


def install(folder, source, *options, python=sys.executable):
    output([python, "-m", "venv", *options, folder])
    output([folder / "bin/pip", "install", "--no-index", source])
    return folder / "bin/python"


@pytest.fixture(scope="session")
def conda_python(wheel, tmp_path_factory):
    """Has the package, and conda-forge's Datasette, IPython, Polars and DuckDB."""
    python = ROOT / "build/conda/datasette/bin/python"
    return install(tmp_path_factory.mktemp("venv"), wheel, "--system-site-packages", python=python)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    shutil.copy(TRACE, tmp_path / "trace.txt")
    monkeypatch.chdir(tmp_path)
    for name in "PYTHONPATH", "FTRACE_EXTENSION":
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A private prefix stands in for /usr, which test_install.py tries."""
    make("install", f"DESTDIR={tmp_path}/stage")
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{tmp_path}/stage/usr/lib")
    monkeypatch.setenv("PATH", f"{tmp_path}/stage/usr/bin", prepend=os.pathsep)
