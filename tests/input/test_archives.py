"""An archive with one trace in it is that trace; one with several says how to name one."""

import gzip
import io
import lzma
import os
import random
import re
import tarfile
import threading
import zipfile

import pytest
from support import connect, fixture_bytes, one, quoted, refusal, rows, run_tool, shell

TRACE = fixture_bytes("linux-6.12/tgid.txt")
LINES = TRACE.splitlines(keepends=True)
EVENT_LINES = [line for line in LINES if not line.startswith(b"#")]
SMALL, SMALLER = b"".join(EVENT_LINES[:300]), b"".join(EVENT_LINES[:20])

# What else people put in a bug report.
CLUTTER = {
    "README": b"It stalls at this point:\n\n" + EVENT_LINES[0] + b"\nSteps:\n1. Boot.\n2. Wait.\n",
    "logs/logcat.txt": b"12-25 17:19:06.123456  300  303 I pier: moored\n" * 99,
    "logs/syslog": b"2026-12-25 17:19:06 host cron[300]: started\n" * 99,
    "logs/dmesg.gz": gzip.compress(b"[    1.250000] usb 1-1 [001] port: connected\n" * 99),
    "logs/training": b"epoch 1 0.532: loss\nepoch 2 0.511: loss\n",
    "screen.png": b"\x89PNG\r\n\x1a\n" + random.Random(1).randbytes(9999),
    "page.html": b"<html><body>Hello</body></html>\n",
    "settings.json": b'{"buffer": 4096}',
    "__MACOSX/._trace.txt": b"\0\5\x16\7\0\2\0\0Mac OS X" + bytes(200),
    "empty": b"",
}


def zipped(members, method=zipfile.ZIP_DEFLATED, into=io.BytesIO):
    archive = into()
    with zipfile.ZipFile(archive, "w", method, compresslevel=1) as writer:
        for name, data in members.items():
            writer.writestr(name, data)
    return archive.getvalue()


class Unseekable(io.BytesIO):
    """Makes a zip whose sizes follow their data, as one written to a pipe has."""

    def seek(self, *_):
        raise OSError


def tarred(members, style=tarfile.PAX_FORMAT):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", format=style) as writer:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            writer.addfile(member, io.BytesIO(data))
    return archive.getvalue()


PACKERS = {
    "zip": zipped,
    "zip, stored": lambda members: zipped(members, zipfile.ZIP_STORED),
    "zip, piped": lambda members: zipped(members, into=Unseekable),
    "tar": tarred,
    "tar, GNU": lambda members: tarred(members, tarfile.GNU_FORMAT),
    "tar.gz": lambda members: gzip.compress(tarred(members), 1),
    "tar.xz": lambda members: lzma.compress(tarred(members), preset=0),
}
every_packer = pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)


def events(path):
    return rows(connect(), "SELECT ts, cpu, tid, name, payload, line FROM events(?)", str(path))


def problems(path):
    return {kind for (kind,) in rows(connect(path), "SELECT kind FROM import_errors")}


@every_packer
def test_the_only_trace_is_found_among_other_files(pack, save, tmp_path):
    path = save(pack({**CLUTTER, "../out/trace": SMALL, "last": b"The end.\n"}))
    assert len(events(path)) == 300 and not problems(path)
    assert list(tmp_path.iterdir()) == [path] and not (tmp_path.parent / "out").exists()
    assert events(path) == events(save(SMALL, "plain"))


@pytest.mark.parametrize("stored", ["./b", "/b"])
def test_a_trace_may_be_named_as_tar_lists_it(stored, save):
    path = save(tarred({"./a": SMALL, stored: SMALLER}))
    assert len(events(f"{path}/{stored}")) == len(events(f"{path}/b")) == 20


@pytest.mark.parametrize(
    "name",
    [
        "linux-6.12/trace.dat",
        "linux-6.12/latency-format.txt.zst",
        "linux-6.12/report.txt.zst",
        "linux-6.12/report-ns-latency.txt.zst",
        "tracers/counter-clock.txt.zst",
        "tracers/function-graph.txt.zst",
        "tracers/syscalls-stacks-kprobes.txt.zst",
    ],
)
def test_each_kind_of_trace_is_found_even_without_its_header(name, save):
    data = fixture_bytes(name)
    if ".txt" in name:
        data = b"".join([line for line in data.splitlines(keepends=True) if line[:1] != b"#"][:25])
    found = events(save(tarred({**CLUTTER, "x": data})))
    assert found and found == events(save(data, "plain"))


@pytest.mark.parametrize(
    ("member", "wrappers"),
    [
        (gzip.compress(SMALL), "zip, gzip"),
        (lzma.compress(SMALL), "zip, xz"),
        (PACKERS["tar.xz"]({**CLUTTER, "t": SMALL}), "zip, xz, tar"),
        (b'<html>\n<script class="trace-data">\n' + SMALL + b"</script>\n</html>\n", "zip, html"),
    ],
    ids=["gzip", "xz", "tar.xz", "html"],
)
def test_the_trace_may_be_wrapped_again(member, wrappers, save):
    db = connect(save(zipped({**CLUTTER, "other.zip": zipped(CLUTTER), "inner": member})))
    assert one(db, "SELECT count(*) FROM events") == 300
    assert wrappers in [value for row in rows(db, "SELECT * FROM trace_info") for value in row]


@every_packer
def test_several_traces_are_listed_and_can_be_named(pack, save):
    path = save(pack({"./a/before.txt": SMALL, **CLUTTER, "später 船.gz": gzip.compress(SMALLER)}))
    message = refusal(path)
    assert "2 traces: a/before.txt, später 船.gz;" in message
    example = re.search(r"'FILE(.*)'", message)[1]
    query = "SELECT (SELECT count(*) FROM events(?)), (SELECT count(*) FROM events(?))"
    assert rows(connect(), query, f"{path}{example}", f"{path}/später 船.gz") == [(300, 20)]
    assert "no file of that name" in refusal(path / "a")
    assert "holds no trace" in refusal(path / "logs/syslog")


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_names_do_not_depend_on_the_locale(locale, save):
    path = save(zipped({"é": SMALL, "船\x1b": SMALLER}))
    assert "é, 船?;" in shell(f"SELECT ftrace_open({quoted(path)});", env={"LC_ALL": locale}).stderr
    assert shell(f"SELECT ftrace_open({quoted(path / '船?')});", env={"LC_ALL": locale}).stdout == "20\n"


def test_a_name_may_lead_through_two_archives(save):
    path = save(zipped({"README": b"", "runs.tar": tarred({"a": SMALL, "b": SMALLER})}))
    assert "runs.tar/a, runs.tar/b;" in refusal(path)
    assert len(events(path / "runs.tar/b")) == 20


def test_a_long_list_is_shortened(save):
    message = refusal(save(tarred({f"run-{i}.txt": SMALLER for i in range(500)})))
    listed, more = len(re.findall(r" run-\d+", message)), int(re.search(r"and (\d+) more", message)[1])
    assert listed + more == 500 and message.endswith("'FILE/run-0.txt'")


def test_only_an_archive_has_members(save):
    assert "Not a directory" in refusal(save(gzip.compress(SMALL)) / "x")


def test_members_under_confinement(save, tmp_path):
    (tmp_path / "root").mkdir()
    for name in "root/in.zip", "out.zip":
        save(zipped({"a": SMALL, "b": SMALLER}), name)

    def count(path):
        ran = shell(f"SELECT count(*) FROM events({quoted(path)});", env={"FTRACE_ROOT": f"{tmp_path}/root"})
        return ran.stdout + ran.stderr

    assert count("in.zip/b") == "20\n"
    assert "outside the directory" in count("../out.zip/b")
    assert "no file of that name" in count("in.zip/../../out.zip/b")


@every_packer
def test_an_archive_without_a_trace(pack, save):
    assert "an archive that holds no trace" in refusal(save(pack(CLUTTER)))


@every_packer
def test_a_cut_archive_keeps_what_was_readable(pack, save):
    whole = pack({**CLUTTER, "trace": TRACE})
    path = save(whole[: len(whole) * 3 // 4])
    kept = events(path)
    assert len(kept) > len(EVENT_LINES) / 2 and "truncated_input" in problems(path)
    assert kept == events(save(TRACE, "plain"))[: len(kept)]


def test_a_wrong_checksum_is_reported(save):
    whole = zipped({"trace": TRACE}, zipfile.ZIP_STORED)
    assert "truncated_input" in problems(save(whole.replace(b"prio=120", b"prio=121", 1)))


def test_an_encrypted_zip(save, tmp_path):
    save(SMALL, "a"), save(b"Hello\n", "b")
    run_tool(["zip", "-P", "secret", "locked.zip", "a", "b"], cwd=tmp_path)
    assert "encrypted" in refusal(tmp_path / "locked.zip")


def test_links_and_sparse_files_of_tar(save, tmp_path):
    with save(b"", "trace").open("wb") as sparse:
        sparse.write(SMALL)
        sparse.seek(1 << 17)
        sparse.write(b"\n" + EVENT_LINES[300])
    (tmp_path / "soft").symlink_to("trace")
    os.link(tmp_path / "trace", tmp_path / "hard")
    run_tool(["tar", "-Scf", "all.tar", "trace", "soft", "hard"], cwd=tmp_path)
    assert events(tmp_path / "all.tar") == events(tmp_path / "trace")


def test_an_archive_from_a_fifo(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    data = zipped({**CLUTTER, "trace": SMALL})
    threading.Thread(target=(tmp_path / "fifo").write_bytes, args=[data], daemon=True).start()
    assert len(events(tmp_path / "fifo")) == 300


@every_packer
def test_a_first_name_may_look_like_an_event(tmp_path, pack):
    (tmp_path / "plain").write_bytes(SMALL)
    (tmp_path / "packed").write_bytes(pack({"2024-05-01 12:30:00.txt": CLUTTER["README"], "trace": SMALL}))
    assert events(tmp_path / "packed") == events(tmp_path / "plain")


@pytest.mark.parametrize(
    "name", ["linux-7.2-perf-data/perf-g-script.txt.zst", "tracers/function-graph-abstime-proc.txt.zst"]
)
def test_text_with_no_header_and_no_cpu_in_brackets_is_found(tmp_path, name):
    text = re.sub(rb"(?m)^#.*\n| \[\d+\](?= +\d+\.\d+:)", b"", fixture_bytes(name))
    (tmp_path / "plain").write_bytes(text)
    (tmp_path / "packed").write_bytes(zipped({**CLUTTER, "trace": text}))
    assert events(tmp_path / "packed") == events(tmp_path / "plain") != []


def test_of_two_traces_with_one_name_the_later_is_read(tmp_path):
    with tarfile.open(tmp_path / "packed", "w") as writer:
        for data in SMALL, SMALLER:
            (tmp_path / "trace").write_bytes(data)
            writer.add(tmp_path / "trace", "trace")
    assert events(tmp_path / "packed") == events(tmp_path / "trace")


def test_names_that_differ_only_outside_utf8_are_two_traces(tmp_path):
    members = {os.fsdecode(name): SMALL for name in (b"\xe9.txt", b"\xfc.txt")}
    (tmp_path / "packed").write_bytes(tarred(members, tarfile.GNU_FORMAT))
    assert "2 traces" in refusal(tmp_path / "packed")
