"""A confined connection reads regular files beneath its directory, whatever SQL it is given."""

import os
import shutil
import sqlite3

import pytest
from support import EXTENSION, FIXTURES, connect, one, quoted, rows, shell

TRACE = FIXTURES / "families/direct-reclaim.txt"
FORMS = [
    "SELECT ftrace_open({})",
    "SELECT * FROM events({})",
    "SELECT * FROM import_errors({})",
    "SELECT * FROM reclaim_stalls({})",
    "SELECT * FROM critical_path(1, {})",
    "SELECT * FROM (SELECT {} AS path) JOIN threads(path)",
]


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "traces"
    (root / "sub").mkdir(parents=True)
    (tmp_path / "traces-private").mkdir()
    for path in root / "sub/in.txt", tmp_path / "out.txt", tmp_path / "traces-private/out.txt":
        shutil.copy(TRACE, path)
    (root / "link-in").symlink_to("sub/in.txt")
    (root / "link-out").symlink_to("../out.txt")
    (root / "link-up").symlink_to(tmp_path)
    (root / "link-device").symlink_to(os.devnull)
    os.mkfifo(root / "fifo")
    return root


@pytest.fixture(params=["function", "environment"])
def confined(request, root, monkeypatch):
    if request.param == "environment":
        monkeypatch.setenv("FTRACE_ROOT", str(root))
        return connect()
    connection = connect()
    assert one(connection, "SELECT ftrace_confine(?)", str(root)) == str(root)
    return connection


def refusal(connection, sql):
    with pytest.raises(sqlite3.OperationalError, match="^ftrace: cannot") as raised:
        rows(connection, sql)
    return str(raised.value)


def test_files_beneath_are_read(confined, root):
    for path in "sub/in.txt", "sub/../link-in", root / "sub/in.txt":
        for form in FORMS:
            assert rows(confined, form.format(quoted(path)))


def test_no_path_leads_out(confined, root):
    relative = ["../out.txt", "sub/../../out.txt", "link-out", "link-up/out.txt", "link-device", "fifo"]
    absolute = [
        root.parent / "out.txt",
        f"{root}-private/out.txt",
        f"{root}/../out.txt",
        os.devnull,
        "/dev/stdin",
    ]
    for path in relative + absolute:
        for form in FORMS:
            refusal(confined, form.format(quoted(path)))


def test_errors_do_not_tell_what_exists_outside(confined):
    for form in "SELECT ftrace_open('../{}')", "SELECT ftrace_confine('../{}')":
        messages = {
            refusal(confined, form.format(name)).replace(name, "")
            for name in ("out.txt", "traces-private", "absent")
        }
        assert len(messages) == 1


def test_nothing_undoes_it(confined, root, tmp_path, monkeypatch):
    monkeypatch.delenv("FTRACE_ROOT", raising=False)
    refusal(confined, "SELECT ftrace_confine('/')")
    refusal(confined, "SELECT ftrace_confine('link-up')")
    rows(confined, "SELECT ftrace_close()")
    for library in EXTENSION, shutil.copy(EXTENSION, tmp_path / "ftrace.so"):
        rows(confined, "SELECT load_extension(?)", str(library))
        confined.load_extension(str(library))
    refusal(confined, f"SELECT * FROM threads({quoted(root.parent / 'out.txt')})")
    assert one(confined, "SELECT ftrace_confine('sub')") == str(root / "sub")
    assert rows(confined, "SELECT * FROM threads('in.txt')")
    refusal(confined, "SELECT * FROM threads('../link-in')")


def test_what_was_opened_before_is_forgotten(root):
    outside = quoted(root.parent / "out.txt")
    connection = connect(root.parent / "out.txt")
    connection.execute(f"CREATE VIRTUAL TABLE temp.earlier USING threads({outside})")
    assert rows(connection, "SELECT * FROM earlier")
    rows(connection, "SELECT ftrace_confine(?)", str(root))
    refusal(connection, "SELECT * FROM earlier")
    refusal(connection, f"SELECT * FROM threads({outside})")
    with pytest.raises(sqlite3.OperationalError, match="ftrace_open"):
        rows(connection, "SELECT * FROM threads")


def test_a_stored_table_is_confined_too(root, tmp_path, monkeypatch):
    author = connect(database=tmp_path / "upload.db")
    author.execute(f"CREATE VIRTUAL TABLE stored USING events({quoted(root.parent / 'out.txt')})")
    assert rows(author, "SELECT * FROM stored")
    monkeypatch.setenv("FTRACE_ROOT", str(root))
    refusal(connect(database=tmp_path / "upload.db"), "SELECT * FROM stored")


def test_a_missing_root_fails_the_load(tmp_path):
    ran = shell(
        "SELECT ftrace_version();",
        env={"FTRACE_ROOT": str(tmp_path / "absent"), "ASAN_OPTIONS": "detect_leaks=0"},
    )
    assert ran.returncode and "FTRACE_ROOT" in ran.stderr and not ran.stdout


@pytest.mark.parametrize("form", ["../{}/../traces", "{root}/../{}/../traces/sub", "link-up/{}/../traces"])
def test_a_path_that_leaves_and_returns_does_not_tell_what_it_passed(confined, root, form):
    messages = {
        refusal(confined, f"SELECT ftrace_confine({quoted(form.format(name, root=root))})").replace(name, "")
        for name in ("traces-private", "out.txt", "absent")
    }
    assert len(messages) == 1


def test_the_name_that_confined_it_works_again(root, tmp_path):
    (tmp_path / "alias").symlink_to(root)
    connection = connect()
    for given, expected in [("alias", root), ("alias", root), ("traces", root), ("alias/sub", root / "sub")]:
        assert one(connection, "SELECT ftrace_confine(?)", str(tmp_path / given)) == str(expected)
