"""Runs tests/cases/*.cases in the sqlite3 shell. docs/development.md describes the format."""

import os
from dataclasses import dataclass, field

import pytest
from support import FIXTURES, ROOT, quoted, shell


@dataclass
class Check:
    sql: str
    rows: list = field(default_factory=list)
    error: str = ""


@dataclass
class Case:
    title: str
    lines: list = field(default_factory=list)
    fixture: str = ""
    checks: list = field(default_factory=list)


def read_cases(path):
    cases = []
    for line in path.read_text(encoding="utf-8").split("\n"):
        tag, rest = line[:1], line[2:]
        if line.startswith("### "):
            cases.append(Case(f"{path.stem}: {line[4:]}"))
        elif tag == " ":
            cases[-1].lines.append(line[1:] + "\n")
        elif tag == "@":
            cases[-1].fixture = rest
        elif tag == "?":
            cases[-1].checks.append(Check(rest))
        elif tag == "+":
            cases[-1].checks[-1].sql += "\n" + rest
        elif tag == "=":
            cases[-1].checks[-1].rows.append(rest)
        elif tag == "!":
            cases[-1].checks[-1].error = rest
        elif tag not in ("", "#"):
            raise ValueError(f"{path}: cannot read {line!r}")
    return cases


CASES = [case for path in sorted((ROOT / "tests/cases").glob("*.cases")) for case in read_cases(path)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.title)
def test_case(case, tmp_path):
    trace = FIXTURES / case.fixture if case.fixture else tmp_path / "trace"
    if not case.fixture:
        trace.write_text("".join(case.lines), encoding="utf-8")
    assert case.checks
    for check in case.checks:
        sql = check.sql.replace(":trace", quoted(trace)) + ";"
        if check.error:
            ran = shell(sql, env={"ASAN_OPTIONS": "detect_leaks=0"})  # the shell leaks when it bails out
            assert ran.returncode == 1 and check.error in ran.stderr, (check.sql, ran.stdout, ran.stderr)
        else:
            ran = shell(f".nullvalue NULL\n.once {os.devnull}\nSELECT ftrace_open({quoted(trace)});\n{sql}")
            assert (ran.returncode, ran.stderr) == (0, ""), check.sql
            assert ran.stdout.splitlines() == check.rows, check.sql
