"""Which files may name a recording's functions, and what a bad one costs."""

import contextlib
import os
import platform
import random
import re
import sqlite3

import pytest
from support import FIXTURES, connect, one, rows, run_tool
from support.perf_writer import Recording, padded

FOLDER = FIXTURES / "linux-6.1-profile"
PROGRAM = (FOLDER / "programs/before").read_bytes()
START = 0x400000
BLENDING = "SELECT function FROM profile_by_function WHERE function IN ('blend_pixels', '[thumbnails]')"


def described(path):
    """A program's build id and its functions' addresses, as binutils reads them."""
    build_id = re.search(r"Build ID: (\w+)", run_tool(["readelf", "-n", path]).decode()).group(1)
    symbols = re.findall(r"(\w+) [tT] (\S+)", run_tool(["nm", path]).decode())
    return bytes.fromhex(build_id), {name: int(address, 16) for address, name in symbols}


BUILD_ID, ADDRESSES = described(FOLDER / "programs/before")


def recording_of(path, addresses=(ADDRESSES["blend_pixels"],), build_id=BUILD_ID, here=False):
    recording = Recording()
    recording.mmap(0, 7, START, 1 << 20, os.fsencode(path))
    if build_id:
        entry = recording.pack("i", -1) + build_id + bytes(4) + padded(os.fsencode(path))
        recording.features[2] = recording.record(0, entry, 2)
    if here:
        recording.features[3] = recording.string(platform.node().encode())
        recording.features[4] = recording.string(platform.release().encode())
    for ts, address in enumerate(addresses):
        recording.sample(ts + 1, 7, ip=address)
    return recording


@pytest.fixture
def load(save):
    return lambda recording: connect(save(recording.as_file(), "perf.data"))


def stack(connection):
    return one(connection, "SELECT stack FROM samples")


def test_a_recording_has_the_stacks_that_perf_printed(db):
    for symbols in "programs", "kallsyms.txt.zst":
        rows(db, "SELECT ftrace_symbols(?)", str(FOLDER / symbols))
    query = "SELECT ts / 1000, name, stack FROM events(?) WHERE stack LIKE '%;run;%'"
    ours = rows(db, query, str(FOLDER / "before.data.zst"))
    assert len(ours) > 100
    assert ours == rows(db, query, str(FOLDER / "before-script.txt.zst"))


def test_symbols_add_up_and_reach_results_that_were_kept():
    connection = connect(FOLDER / "before.data.zst")
    assert one(connection, BLENDING) == "[thumbnails]"
    rows(connection, "SELECT ftrace_symbols(?)", str(FOLDER / "programs/after"))
    assert one(connection, BLENDING) == "[thumbnails]"
    assert one(connection, "SELECT ftrace_symbols(?)", str(FOLDER / "programs")) == 2
    assert one(connection, BLENDING) == "blend_pixels"
    rows(connection, "SELECT ftrace_symbols(?)", str(FOLDER / "kallsyms.txt.zst"))
    assert one(
        connection,
        "SELECT count(*) FROM reclaim_stalls WHERE stack LIKE '%;inflate_rows;%;try_to_free_pages'",
    )


def test_a_running_statement_keeps_its_names():
    connection = connect(FOLDER / "before.data.zst")
    query = "SELECT stack FROM samples ORDER BY stack"
    unnamed, running = rows(connection, query), connection.execute(query)
    first = running.fetchone()
    rows(connection, "SELECT ftrace_symbols(?)", str(FOLDER / "programs"))
    assert one(connection, BLENDING) == "blend_pixels"
    assert [first, *running] == unnamed


def test_a_query_without_stacks_reads_no_program(load, tmp_path):
    connection = load(recording_of(tmp_path / "late"))
    assert one(connection, "SELECT sum(period) FROM samples") == 250
    (tmp_path / "late").write_bytes(PROGRAM)
    assert stack(connection) == "blend_pixels"


def test_without_a_build_id_a_file_must_be_of_this_machine_or_given(load, save):
    path = save(PROGRAM, "program")
    assert stack(load(recording_of(path, build_id=None, here=True))) == "blend_pixels"
    connection = load(recording_of(path, build_id=None))
    assert stack(connection) == "[program]"
    assert "another machine" in one(connection, "SELECT problem FROM stack_files")
    rows(connection, "SELECT ftrace_symbols(?)", str(path.parent))
    assert rows(connection, "SELECT stack, names_from, problem FROM samples, stack_files") == [
        ("blend_pixels", str(path), None)
    ]


def test_only_regular_files_are_opened(load, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "folder").mkdir()
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "link").symlink_to("fifo")
    for name in "fifo", "folder", "loop", "link", "x" * 5000:
        connection = load(recording_of(tmp_path / name))
        rows(connection, "SELECT ftrace_symbols(?)", str(tmp_path))
        assert stack(connection) == f"[{name}]"


def test_a_confined_connection_stays_inside(db, tmp_path):
    inside, outside = tmp_path / "inside", tmp_path / "program"
    inside.mkdir()
    outside.write_bytes(PROGRAM)
    (inside / "link").symlink_to(outside)
    (inside / "folder").symlink_to(tmp_path)
    rows(db, "SELECT ftrace_symbols(?)", str(outside))
    rows(db, "SELECT ftrace_confine(?)", str(inside))
    assert one(db, "SELECT ftrace_symbols('.')") == 0
    for path in "..", "folder", "link", str(outside):
        with pytest.raises(sqlite3.OperationalError, match="cannot read"):
            rows(db, "SELECT ftrace_symbols(?)", path)
    for number, path in enumerate([outside, inside / "link", inside / "../program"]):
        (inside / f"{number}.data").write_bytes(recording_of(path).as_file())
        assert one(db, "SELECT stack FROM samples(?)", f"{number}.data") == f"[{path.name}]"
    (inside / "copy").write_bytes(PROGRAM)
    assert one(db, "SELECT ftrace_symbols('.')") == 1
    assert one(db, "SELECT stack FROM samples('0.data')") == "blend_pixels"


def test_a_damaged_program_costs_only_its_names(load, tmp_path):
    path, chance, named = tmp_path / "program", random.Random(1), set()
    recording = recording_of(path, ADDRESSES.values())
    for attempt in range(400):
        damaged = bytearray(PROGRAM[: chance.randrange(len(PROGRAM))] if attempt % 10 == 0 else PROGRAM)
        for at in chance.sample(range(len(damaged)), len(damaged) // 200):
            damaged[at] = chance.choice([0, 1, 0x7F, 0xFF, chance.randrange(256)])
        path.write_bytes(damaged)
        with contextlib.closing(load(recording)) as connection:
            stacks = rows(connection, "SELECT stack FROM samples")
        assert len(stacks) == len(ADDRESSES)
        named.add(("blend_pixels",) in stacks)
    assert named == {False, True}


MANGLED = {
    "_ZNK4mill4LoomIiE5weaveEi": "mill::Loom<int>::weave",
    "_ZN12_GLOBAL__N_14spinEv": "(anonymous namespace)::spin",
    "_ZN4mill4LoomclEv": "mill::Loom::operator()",
    "_ZN4mill4loom5weave17h0123456789abcdefE": "mill::loom::weave",
    "_RNvNtCs1234_4mill4loom4spin": "mill::loom::spin",
    "_Znonsense": "_Znonsense",
}


def test_names_are_demangled(load, save, tmp_path):
    source = "".join(
        f'void f{i}(void) __asm__("{name}"); void f{i}(void) {{}}' for i, name in enumerate(MANGLED)
    )
    path = tmp_path / "program"
    run_tool(
        [
            "cc",
            "-shared",
            "-nostdlib",
            "-Wl,--build-id,-z,noseparate-code",
            "-o",
            path,
            save(source.encode(), "a.c"),
        ]
    )
    build_id, addresses = described(path)
    connection = load(recording_of(path, [START + addresses[name] for name in MANGLED], build_id))
    assert [name for (name,) in rows(connection, "SELECT stack FROM samples")] == list(MANGLED.values())


def test_a_jits_map_names_what_it_covers(load, save):
    connection = load(recording_of("//anon", [START + 0x18, START + 0x30], None))
    path = save(b"junk\n400010 10 JS:*draw; app.js:3\n", "perf-7.map")
    assert one(connection, "SELECT ftrace_symbols(?)", str(path)) == 1
    assert rows(connection, "SELECT stack FROM samples") == [("JS:*draw: app.js:3",), ("[anon]",)]


def test_each_sample_has_the_mapping_of_its_time(load):
    recording = Recording()
    for i in range(100):
        recording.mmap(2 * i, 7, START, 0x1000, b"/lib/%d" % i)
        recording.sample(2 * i + 1, 7, ip=START)
    assert rows(load(recording), "SELECT stack FROM samples") == [(f"[{i}]",) for i in range(100)]
