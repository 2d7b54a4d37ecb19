"""However a trace is wrapped, saved or delivered, its tables are the same; what is not read says why."""

import base64
import bz2
import contextlib
import gzip
import json
import lzma
import os
import random
import re
import signal
import socket
import subprocess
import threading
import zlib

import pytest
from support import (
    SANITIZED,
    connect,
    fixture_bytes,
    one,
    quoted,
    refusal,
    rows,
    run,
    run_tool,
    shell,
    sqlite_command,
)

TRACE = fixture_bytes("linux-6.12/tgid.txt")
SMALL = b"".join(TRACE.splitlines(keepends=True)[:200])
TABLES = (
    "cpu_slices thread_slices irq_slices async_slices thread_states counters fences threads processes".split()
)
EVENT_COLUMNS = "ts, cpu, tid, thread_name, name, irq_context, payload"
OPEN_BLOCK = b'  <script class="trace-data" type="application/text">\n'
DUMP = b"""PROCESS DUMP
USER  PID  PPID  VSZ  RSS WCHAN  PC S NAME             COMM
root  300     1  100   90 0       0 S org.example.pier app_process64
USER  PID  TID CMD
root  300  303 pier crane
"""
UNNAMED = b"# tracer: nop\n <...>-303 (-----) [000] .... 1.000000: tracing_mark_write: I|300|moor\n"


def gzipped(data):
    return gzip.compress(data, 1)


def zstd(data, *options):
    return run_tool(["zstd", "-c", *options], input=data)


def xz(data):
    return lzma.compress(data, preset=0)


def bzip2(data):
    return bz2.compress(data, 1)


def lz4(data, *options):
    return run_tool(["lz4", "-c", "-B4", *options], input=data)


def atrace(data):
    return b"capturing trace... done\nTRACE:\n" + zlib.compress(data, 1)


def html(*blocks):
    """The first block starts on line 4."""
    body = b"".join(OPEN_BLOCK + block + b"  </script>\n" for block in blocks)
    return b"<!DOCTYPE html>\n<!-- BEGIN TRACE -->\n" + body + b"<!-- END TRACE -->\n</html>\n"


def old_html(data):
    """The trace starts on line 3."""
    return (
        b'<html><script>\n  var linuxPerfData = "\\\n'
        + data.replace(b"\n", b"\\n\\\n")
        + b'\\n";\n</script></html>'
    )


def chrome(data, **more):
    """Bytes that are not UTF-8 stay as they are."""
    document = {
        "traceEvents": [{"ph": "i"}],
        "systemTraceEvents": data.decode(errors="surrogateescape"),
        **more,
    }
    return json.dumps(document, ensure_ascii=False).encode(errors="surrogateescape").replace(b"<", b"\\u003C")


def utf16(data, order="le"):
    return ("\ufeff" + data.decode(errors="replace")).encode(f"utf-16-{order}")


def crlf(data, ending=b"\r\n"):
    return data.replace(b"\n", ending)


# How to wrap a trace, and how many lines that puts above it.
FORMS = {
    "gzip": (gzipped, 0),
    "gzip members": (lambda data: gzipped(data[:77777]) + gzipped(data[77777:]), 0),
    "zstd": (zstd, 0),
    "zstd frames": (lambda data: zstd(data[:77777]) + b"P*M\x18\1\0\0\0x" + zstd(data[77777:]), 0),
    "zstd --long": (lambda data: zstd(data, "--long=29"), 0),
    "xz": (xz, 0),
    "xz streams": (lambda data: xz(data[:777]) + xz(data[777:]), 0),
    "bzip2": (bzip2, 0),
    "lz4": (lz4, 0),
    "legacy lz4": (lambda data: lz4(data, "-l"), 0),
    "xz of gzip of lz4": (lambda data: xz(gzipped(lz4(data))), 0),
    "atrace": (lambda data: b"capturing trace... done\nTRACE:\n" + data, 2),
    "atrace, Windows adb": (lambda data: crlf(b"TRACE:\n" + data, b"\r\r\n"), 1),
    "atrace -z": (atrace, 0),
    "atrace -z, old adb": (lambda data: crlf(atrace(data)), 0),
    "atrace -z, Windows adb": (lambda data: crlf(atrace(data), b"\r\r\n"), 0),
    "html": (
        lambda data: html(data, b"# tracer: \nCGROUP DUMP\n/ (root=3) : 1\n", b'{"traceEvents": []}'),
        3,
    ),
    "old html": (old_html, 2),
    "gzip of html": (lambda data: gzipped(html(data)), 3),
    "utf-16 html": (lambda data: utf16(crlf(html(data))), 3),
    "chrome json": (chrome, 0),
    "zstd of json": (lambda data: zstd(chrome(data)), 0),
    "byte-order mark": (lambda data: b"\xef\xbb\xbf" + data, 0),
    "crlf": (crlf, 0),
    "powershell": (lambda data: utf16(crlf(data)), 0),
    "utf-16be": (lambda data: utf16(data, "be"), 0),
    "chatter": (lambda data: b"$ sudo cat trace\n[sudo] password: \n\n" + data, 3),
    "no final newline": (lambda data: data[:-1], 0),
}


def contents(path, lines_above=0):
    with contextlib.closing(connect(path)) as db:
        tables = {table: rows(db, f"SELECT * FROM {table}") for table in TABLES}
        tables["events"] = rows(db, f"SELECT {EVENT_COLUMNS}, line - ? FROM events", lines_above)
        tables["import_errors"] = rows(db, "SELECT line - ?, kind FROM import_errors", lines_above)
    return tables


def assert_same(actual, expected):
    assert [table for table in expected if actual[table] != expected[table]] == []


def problems(path):
    return {kind for _, kind in contents(path)["import_errors"]}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "trace.txt"
    path.write_bytes(TRACE)
    tables = contents(path)
    assert len(tables["events"]) == int(re.search(rb"entries-written: (\d+)", TRACE)[1])
    return tables


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_tables(form, plain, save):
    wrap, lines_above = FORMS[form]
    assert_same(contents(save(wrap(TRACE)), lines_above), plain)


def test_a_compressed_trace_dat(save):
    dat = fixture_bytes("linux-6.12/trace.dat")
    assert_same(contents(save(gzipped(dat), "wrapped")), contents(save(dat)))


@pytest.mark.parametrize(
    "data",
    [html(DUMP, UNNAMED), html(UNNAMED, DUMP), chrome(UNNAMED, androidProcessDump=DUMP.decode())],
    ids=["before", "after", "json"],
)
def test_a_process_dump_gives_names(data, save):
    names = rows(connect(save(data)), "SELECT name, pid, process_name FROM threads WHERE tid = 303")
    assert names == [("pier crane", 300, "org.example.pier")]


@pytest.mark.parametrize("wrap", [gzipped, zstd, xz, bzip2, lz4, atrace, html, old_html, chrome])
def test_input_cut_short_keeps_what_was_readable(wrap, plain, save):
    whole = wrap(TRACE)
    cut = contents(save(whole[: len(whole) * 3 // 4]))
    events = [event[:-1] for event in cut["events"]]
    assert len(events) > len(plain["events"]) / 2
    assert events == [event[:-1] for event in plain["events"][: len(events)]]
    assert [kind for _, kind in cut["import_errors"]].count("truncated_input") == 1


@pytest.mark.parametrize("wrap", [gzipped, zstd, bzip2, lz4, atrace])
def test_trailing_data_is_reported(wrap, save):
    assert problems(save(wrap(SMALL) + b"$ exit\n")) - problems(save(SMALL, "plain")) == {"trailing_data"}


@pytest.mark.parametrize("wrap", [bytes, gzipped, xz])
def test_every_table_from_one_pass_over_a_fifo(wrap, plain, tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    threading.Thread(target=fifo.write_bytes, args=[wrap(TRACE)], daemon=True).start()
    assert_same(contents(fifo), plain)


@pytest.mark.parametrize("kind", ["pipe", "file", "socket"])
def test_standard_input(kind, plain, save):
    data, tables = zstd(TRACE), ["events", "cpu_slices", "events"]
    command = sqlite_command(*(f"SELECT count(*) FROM {table}('/dev/stdin')" for table in tables))
    if kind == "pipe":
        ran = run(command, input=data, encoding=None)
    elif kind == "file":
        with save(data).open("rb") as file:
            ran = run(command, stdin=file, encoding=None)
    else:
        ours, theirs = socket.socketpair()
        threading.Thread(target=lambda: (ours.sendall(data), ours.close()), daemon=True).start()
        with theirs:
            ran = run(command, stdin=theirs, encoding=None)
    assert [int(count) for count in ran.stdout.split()] == [len(plain[table]) for table in tables], ran.stderr


def test_ctrl_c_ends_the_wait_on_a_fifo(tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    with subprocess.Popen(
        sqlite_command(f"SELECT ftrace_open({quoted(fifo)})"), stderr=subprocess.PIPE
    ) as process:
        with fifo.open("wb", buffering=0) as writer:
            writer.write(SMALL)
            process.send_signal(signal.SIGINT)
            assert b"interrupted" in process.communicate(timeout=60)[1]


def viewer_data(data):
    parts = [base64.b64encode(gzipped(part)) for part in (data, b"{}")]
    return b"<!DOCTYPE html>\n" + b"".join(
        b'<script id="viewer-data" type="text/plain">\n%s\n</script>\n' % part for part in parts
    )


@pytest.mark.parametrize(
    ("wrap", "name", "result"),
    [
        (lambda data: utf16(data)[2:], "UTF-16", "trace.txt"),
        (lambda data: zstd(data, "--long=31"), "zstd window", "trace.txt"),
        (viewer_data, "viewer-data", "part-aa.gz"),
    ],
)
def test_a_refusal_gives_a_command_that_works(wrap, name, result, save, tmp_path):
    path = save(wrap(SMALL), "input")
    cause, command = re.search(r"input(.*)`(.*)`", refusal(path)).groups()
    assert name in cause
    run_tool(["sh", "-c", re.sub(r" (FILE|PAGE)\b", " input", command)], cwd=tmp_path)
    assert_same(contents(tmp_path / result), contents(save(SMALL, "plain")))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"SQLite format 3\0hidden", "SQLite database"),
        (b"<html>hidden</html>", "HTML page"),
        (b'{"hidden": 1}', "systemTraceEvents"),
    ],
)
def test_other_formats_are_named_and_not_quoted(data, words, save):
    path = save(data)
    message = refusal(path).replace(str(path), "")
    assert words in message and "hidden" not in message


def refusal_under_caps(path, **options):
    """The caps are set by sh, since Python code in the child of a process with threads can deadlock."""
    caps = "ulimit -t 600" if SANITIZED else "ulimit -t 600 && ulimit -d 204800"
    launcher = ["sh", "-c", f'{caps} && exec "$@"', "sh"]
    ran = shell(f"SELECT ftrace_open({quoted(path)});", launcher, timeout=900, **options)
    assert ran.returncode == 1, ran.stderr
    return ran.stderr


def test_an_endless_binary_device():
    assert "holds no trace" in refusal_under_caps("/dev/zero")


def endless_fifo(folder, data):
    fifo = folder / "fifo"
    os.mkfifo(fifo)

    def write_for_ever():
        with contextlib.suppress(BrokenPipeError), fifo.open("wb") as writer:
            while True:
                writer.write(data)

    threading.Thread(target=write_for_ever, daemon=True).start()
    return fifo


def test_endless_noise(tmp_path):
    """It is seeded, since /dev/urandom can begin with some format's signature."""
    assert "holds no trace" in refusal_under_caps(endless_fifo(tmp_path, random.Random(1).randbytes(1 << 20)))


@pytest.mark.parametrize("filler", [b"x", b"# comment\n"])
@pytest.mark.parametrize("nested", [False, True])
def test_decompression_bombs(filler, nested, save):
    megabytes = filler * ((8 << 20) // len(filler))
    bomb = (
        gzipped(gzipped(SMALL) + gzipped(megabytes) * 200)
        if nested
        else zstd(SMALL) + zstd(megabytes) * 10000
    )
    assert "decompression bomb" in refusal_under_caps(save(bomb))


def test_endless_input_that_gives_nothing(tmp_path):
    skippable_frame = b"P*M\x18\0\0\x10\0" + bytes(1 << 20)
    assert "no trace data" in refusal_under_caps(endless_fifo(tmp_path, skippable_frame))


def test_too_many_wrappers(save):
    data = SMALL
    for _ in range(7):
        data = gzipped(data)
    assert "limit of 6" in refusal_under_caps(save(data))


def test_the_temporary_file(save, tmp_path):
    path = save(gzipped(SMALL))
    assert "TMPDIR" in refusal_under_caps(path, env={"TMPDIR": str(tmp_path / "missing")})
    ran = shell(f"SELECT ftrace_open({quoted(path)});", env={"TMPDIR": str(tmp_path)})
    assert int(ran.stdout) == one(connect(save(SMALL)), "SELECT count(*) FROM events")
    assert list(tmp_path.iterdir()) == [path]
