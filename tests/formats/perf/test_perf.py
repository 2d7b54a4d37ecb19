"""perf.data's layouts, tasks, symbols and damage, on files that the tests write."""

import gzip
import sqlite3

import pytest
from support import connect, one, quoted, rows, shell
from support import perf_writer as perf
from support.perf_writer import KERNEL, TEXT, USER, Recording

KALLSYMS = "".join(
    f"{TEXT + 0x100 * i:x} T {name}\n"
    for i, name in enumerate(["_text", "outer", "inner", "perf_trace_tick"])
)
OUTER, INNER, TRACER = TEXT + 0x110, TEXT + 0x210, TEXT + 0x310
PROBLEMS = "SELECT kind FROM import_errors WHERE message NOT LIKE '%ftrace_symbols%' ORDER BY 1"


@pytest.fixture
def load(tmp_path):
    def load(content, symbols=KALLSYMS):
        (tmp_path / "perf.data").write_bytes(content if isinstance(content, bytes) else content.as_file())
        connection = connect()
        if symbols:
            (tmp_path / "kallsyms").write_text(symbols)
            rows(connection, "SELECT ftrace_symbols(?)", str(tmp_path / "kallsyms"))
        rows(connection, "SELECT ftrace_open(?)", str(tmp_path / "perf.data"))
        return connection

    return load


def small(**options):
    recording = Recording(**options)
    recording.mmap(0, -1, TEXT, 1 << 20, b"[kernel.kallsyms]_text", TEXT)
    recording.comm(0, 40, b"mixer")
    recording.mmap(0, 40, 0x1000, 0x1000, b"/lib/libc.so.6")
    recording.tick(3000, 40, -5, cpu=1, flags=0x10)
    recording.sample(
        2000, 40, ip=INNER, chain=[KERNEL, TRACER, INNER, OUTER, USER, 0x1800, 0x9000], values=(1, 2, 3)
    )
    return recording


def check_small(trace):
    assert rows(trace, "SELECT ts, cpu, tid, thread_name, name, irq_context, payload, stack FROM events") == [
        (2000, 0, 40, "mixer", "cpu-clock", None, None, "[unknown];[libc.so.6];outer;inner"),
        (3000, 1, 40, "mixer", "tick", "softirq", "value=-5", None),
    ]
    assert rows(trace, "SELECT ts, pid, period, stack FROM samples") == [
        (2000, 40, 250, "[unknown];[libc.so.6];outer;inner")
    ]
    assert one(trace, "SELECT value FROM trace_info WHERE name = 'kernel'") == "9.9.9"
    assert rows(trace, "SELECT kind FROM import_errors") == []


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("compression", [None, perf.COMPRESSED, perf.COMPRESSED2])
def test_every_layout_gives_the_same(load, order, compression):
    recording = small(order=order)
    for content in (
        recording.as_file(compression),
        recording.as_file(compression, 4),
        recording.as_pipe(compression),
    ):
        check_small(load(content))


@pytest.mark.parametrize("read_format", [0x5, 0x8 | 0x4], ids=["one counter", "a group"])
def test_attrs_that_differ_and_have_no_identifier(load, read_format):
    shared = perf.USUAL & ~perf.IDENTIFIER | perf.ID | perf.ADDR
    clock = shared | perf.STREAM_ID | perf.READ | perf.CHAIN
    trace = load(small(tick=shared | perf.RAW, clock=clock, read_format=read_format))
    check_small(trace)
    not_read = one(trace, "SELECT value FROM trace_info WHERE name = 'not_read'")
    assert not_read == "memory accesses" + ", counts of sampled groups" * bool(read_format & 0x8)


def test_a_profile_of_one_program_has_no_cpus(load):
    recording = Recording(clock=perf.USUAL & ~perf.CPU)
    recording.comm(0, 40, b"mixer")
    recording.sample(5, 40, ip=OUTER)
    trace = load(recording)
    for table in "events", "samples":
        assert rows(trace, f"SELECT cpu, thread_name, stack FROM {table}") == [(None, "mixer", "outer")]


def test_names_and_mappings_follow_fork_exec_and_reuse(load):
    recording = Recording()
    for ts in 20, 40, 60:
        recording.sample(ts, 8, ip=0x1100)
    recording.comm(0, 7, b"sh")
    recording.mmap(0, 7, 0x1000, 0x1000, b"/bin/sh")
    recording.fork(10, 8, 7)
    recording.comm(30, 8, b"cc", by_exec=True)
    recording.mmap(31, 8, 0x1000, 0x800, b"/bin/cc")
    recording.fork(50, 8, 7)
    found = rows(load(recording), "SELECT thread_name, stack, utid FROM samples")
    assert [row[:2] for row in found] == [("cc", "[sh]"), ("cc", "[cc]"), ("sh", "[sh]")]
    assert found[0][2] == found[1][2] != found[2][2]


def test_a_pid_namespace_gives_way_to_the_kernels_numbers(load):
    recording = Recording()
    recording.comm(0, 2, b"boxed")
    recording.sample(1, 2)
    recording.tick(2, 2, 0, kernel_tid=902)
    recording.tick(3, 0, 0, kernel_tid=55)
    recording.sample(4, 3)
    trace = load(recording)
    assert rows(trace, "SELECT tid FROM events") == [(902,), (902,), (55,), (None,)]
    assert rows(trace, "SELECT tid, pid, name FROM threads ORDER BY 1") == [
        (55, None, None),
        (902, 902, "boxed"),
    ]


def test_user_frames_that_come_later(load):
    recording = Recording()
    recording.mmap(0, 4, 0x1000, 0x1000, b"/bin/app")
    recording.sample(1, 4, chain=[KERNEL, INNER, perf.DEFERRED, 77])
    recording.side(perf.DEFERRED_CHAIN, recording.pack("3Q", 77, 1, 0x1200), 2)
    assert one(load(recording), "SELECT stack FROM samples") == "[app];inner"


def test_losses_are_counted_once(load):
    recording = small()
    recording.side(perf.LOST, recording.pack("QQ", 11, 30), 4000, cpu=1)
    recording.side(perf.LOST_SAMPLES, recording.pack("Q", 42), 0)
    trace = load(recording)
    assert one(trace, "SELECT value FROM trace_info WHERE name = 'lost_events'") == 42
    assert one(trace, "SELECT count(*) FROM import_errors WHERE message = 'CPU 1 lost 30 events'") == 1


def test_the_wall_clock(load, tmp_path):
    recording = small()
    recording.features[29] = recording.pack("IIQQ", 1, 1, 10**18, 1000)
    assert (
        one(load(recording), "SELECT ts FROM samples(?, 'realtime')", str(tmp_path / "perf.data"))
        == 10**18 + 1000
    )


def test_hardware_trace_data_is_skipped(load):
    recording = small()
    recording.records.insert(
        4, recording.record(perf.AUXTRACE, recording.pack("Q", 300_000)) + b"\xee" * 300_000
    )
    check_small(load(recording))


def test_simpleperf_splits_its_formats_and_lists_the_symbols_hit(load):
    recording = small()
    formats = recording.features.pop(1)
    whole = recording.record(32777, recording.pack("I", len(formats)) + formats)
    recording.records[:0] = [
        recording.record(*part) for part in [(32772, whole[:99]), (32772, whole[99:]), (32773, b"")]
    ]
    symbols = b"".join(
        recording.pack("QI", at, 8) + name for at, name in [(OUTER, b"outer\0"), (INNER, b"inner\0")]
    )
    entry = b"[kernel.kallsyms]\0" + bytes(12) + recording.pack("I", 2) + symbols
    recording.features[128] = recording.pack("I", len(entry)) + entry
    recording.features[129] = b"event_type_info\0demo:tick,2,7\ncpu-cycles,0,0\0"
    assert rows(load(recording, None), "SELECT name, stack FROM events") == [
        ("cpu-cycles", "[unknown];[libc.so.6];outer;inner;[kernel.kallsyms]"),
        ("tick", None),
    ]


def test_damage_loses_only_what_it_hits(load):
    recording = Recording()
    for value in range(10):
        recording.tick(value, 4, value)
    recording.records[4] = b"\xff" * len(recording.records[4])
    trace = load(recording)
    assert [value for (value,) in rows(trace, "SELECT value FROM tick")] == [0, 1, 2, 3, 5, 6, 7, 8, 9]
    assert rows(trace, PROBLEMS) == [("corrupt_data",), ("lost_events",)]


def test_a_pipe_survives_a_cut_and_perfs_messages(load):
    content = small().as_pipe()
    cut = load(content[:-3])
    assert (one(cut, "SELECT name FROM events"), rows(cut, PROBLEMS)) == ("tick", [("truncated_input",)])
    noisy = load(content + b"[ perf record: Woken up 1 times to write data ]\n")
    assert (one(noisy, "SELECT count(*) FROM events"), rows(noisy, PROBLEMS)) == (2, [("trailing_data",)])


def test_a_second_file_after_the_first_is_reported(load):
    joined = load(small().as_file() * 2)
    assert (one(joined, "SELECT count(*) FROM events"), rows(joined, PROBLEMS)) == (2, [("trailing_data",)])


def test_refusals_name_their_cause(load, tmp_path):
    content, of_threads = small().as_file(), small()
    of_threads.features[24] = bytes(8)
    for damaged, cause in [
        (perf.with_data_size(content, 0), "was killed"),
        (content[:600], "lacks the formats"),
        (content[:50], "header is truncated"),
        (b"PERFFILE" + content[8:], "first version"),
        (of_threads.as_file(), "--threads"),
    ]:
        with pytest.raises(sqlite3.OperationalError, match=cause):
            load(damaged)
    (tmp_path / "data").touch()
    (tmp_path / "data.0").touch()
    with pytest.raises(sqlite3.OperationalError, match="--threads"):
        connect(tmp_path)


def test_a_compression_bomb_is_refused(load):
    recording = Recording()
    stream = b"\x28\xb5\x2f\xfd\x00\x58" + ((128 << 10) << 3 | 2).to_bytes(4, "little") * 4000
    recording.add(perf.COMPRESSED, stream)
    with pytest.raises(sqlite3.OperationalError, match="expand too far"):
        load(recording)


def test_symbols_reach_a_trace_that_is_open(load, tmp_path):
    trace = load(small(), None)
    assert "ftrace_symbols" in one(trace, "SELECT message FROM import_errors")
    assert one(trace, "SELECT stack FROM samples") == "[unknown];[libc.so.6]" + ";[kernel.kallsyms]" * 3
    (tmp_path / "kallsyms.gz").write_bytes(gzip.compress(KALLSYMS.replace("\n", "\r\n").encode()))
    assert one(trace, "SELECT ftrace_symbols(?) FROM samples", str(tmp_path / "kallsyms.gz")) == 4
    check_small(trace)
    assert rows(trace, "SELECT value FROM tick") == [(-5,)]


def test_symbols_reach_a_pipe_that_has_been_read(tmp_path):
    (tmp_path / "kallsyms").write_text(KALLSYMS)
    (tmp_path / "perf.data").write_bytes(small().as_pipe())
    symbols = f"SELECT ftrace_symbols({quoted(tmp_path / 'kallsyms')}); SELECT stack FROM samples;"
    ran = shell(
        f".system mkfifo {tmp_path}/pipe && (cat {tmp_path}/perf.data >{tmp_path}/pipe &)\n"
        f"SELECT ftrace_open({quoted(tmp_path / 'pipe')}); {symbols} {symbols}"
    )
    assert ran.stdout.split() == ["2", *["4", "[unknown];[libc.so.6];outer;inner"] * 2], ran.stderr


def test_symbols_of_another_boot_are_moved(load):
    moved = KALLSYMS.replace("ffffffff81", "ffffffff9a")
    check_small(load(small(), moved + f"{INNER:x} t elsewhere\t[module]\n"))


def test_hidden_addresses_are_refused(load):
    with pytest.raises(sqlite3.OperationalError, match="as root"):
        load(small(), "0000000000000000 T _text\n")


def test_perfs_own_copy_is_found_unless_confined(load, tmp_path, monkeypatch):
    build_id, recording = bytes(range(20)), small()
    entry = recording.pack("i", -1) + build_id + bytes(4) + perf.padded(b"[kernel.kallsyms]")
    recording.features[2] = recording.record(0, entry, 1)
    folder = tmp_path / "home/.debug/[kernel.kallsyms]" / build_id.hex()
    folder.mkdir(parents=True)
    (folder / "kallsyms").write_text(KALLSYMS)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("PERF_BUILDID_DIR", raising=False)
    check_small(load(recording, None))

    (tmp_path / "inside").mkdir()
    (tmp_path / "perf.data").rename(tmp_path / "inside/perf.data")
    confined = connect()
    rows(confined, "SELECT ftrace_confine(?)", str(tmp_path / "inside"))
    assert "outer" not in one(confined, "SELECT stack FROM samples('perf.data')")
    with pytest.raises(sqlite3.OperationalError, match="cannot read"):
        rows(confined, "SELECT ftrace_symbols(?)", str(folder / "kallsyms"))
