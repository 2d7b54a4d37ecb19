"""ftrace-report, from the checkout."""

import os
import pty
import subprocess

import pytest
from support import EXTENSION, FIXTURES, ROOT, connect, one, rows, run
from support.generate import instants

COMMAND = ROOT / "ext/packaging/ftrace-report"
TRACE = FIXTURES / "linux-6.12/tgid.txt"
ENVIRONMENT = {"FTRACE_EXTENSION": str(EXTENSION), "ASAN_OPTIONS": "detect_leaks=0"}


def report(*arguments):
    return run([COMMAND, *arguments], env=ENVIRONMENT)


def test_it_prints_the_findings_and_writes_the_page(tmp_path):
    ran, db = report(TRACE, "-o", tmp_path / "page.html"), connect(TRACE)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert ran.stdout.startswith("1. reclaim (high)\n")
    assert ran.stdout.splitlines()[1::2] == [
        f"   {text}" for (text,) in rows(db, "SELECT summary FROM findings")
    ]
    assert (tmp_path / "page.html").read_text("utf-8") == one(db, "SELECT ftrace_page()")


def test_only_a_high_finding_fails_a_ci_run(save):
    assert report(TRACE, "--fail-on-high").returncode == 3
    assert report(save(instants(3).encode()), "--fail-on-high").returncode == 0


def test_a_threads_name_cannot_command_the_terminal(save):
    printed = report(save(TRACE.read_bytes().replace(b"mem hog 1", b"mem\x1b[2Jog"))).stdout
    assert "mem\\x1b[2Jog" in printed and "\x1b" not in printed


def test_help_and_version():
    assert "--fail-on-high" in report("--help").stdout
    assert report("--version").stdout.split() == ["ftrace-report", one(connect(), "SELECT ftrace_version()")]


def test_a_terminal_shows_progress():
    screen, terminal = pty.openpty()
    environment = {**os.environ, **ENVIRONMENT}
    subprocess.run([COMMAND, TRACE], stdout=subprocess.DEVNULL, stderr=terminal, env=environment, check=True)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as shown:
        assert b"Reading" in shown.read(4096)


@pytest.mark.parametrize(
    ("trace", "page", "message"),
    [
        ("none.txt", "a.html", "No such file"),
        ("a.txt", "a.txt", "is the trace"),
        ("a.txt", ".", "is a directory"),
    ],
)
def test_a_failure_changes_no_file(tmp_path, trace, page, message):
    (tmp_path / "a.txt").write_text(instants(3))
    ran = report(tmp_path / trace, "-o", tmp_path / page)
    assert ran.returncode == 1 and message in ran.stderr and "Traceback" not in ran.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == [instants(3)]
