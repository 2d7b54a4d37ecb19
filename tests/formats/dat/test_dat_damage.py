"""trace.dat: a damaged file gives what was readable and says so, or a clear error."""

import gzip
import random
import sqlite3
import zlib

import pytest
from support import FIXTURES, connect, rows
from support.dat_writer import CPU_STATISTICS, OFFSET, Dat, Format

TICK = Format.declare("tick", "int n", '"n=%d", REC->n')
PAGE, COUNT = 256, 120


def ticks(**kind):
    """CPUs 0 and 2 take turns. A page holds 13 events."""
    dat = Dat(page_size=PAGE, **kind)
    for n in range(COUNT):
        dat.add(TICK, 1000 + n, {"n": n}, cpu=n % 2 * 2)
    for cpu, count in enumerate([COUNT // 2, 0, COUNT // 2]):
        dat.options.append((CPU_STATISTICS, f"CPU: {cpu}\nentries: 0\nread events: {count}\n\0"))
    return dat


@pytest.fixture
def read(tmp_path):
    """The numbers of the events that a file gives, and the kinds of its errors."""

    def read(content):
        path = tmp_path / "trace.dat"
        path.write_bytes(content)
        trace = connect(path)
        events = rows(trace, "SELECT args ->> 'n', ts, cpu FROM events")
        assert all((ts, cpu) == (1000 + n, n % 2 * 2) for n, ts, cpu in events)
        errors = rows(trace, "SELECT DISTINCT kind FROM import_errors WHERE severity = 'error'")
        return {n for n, *_ in events}, [kind for (kind,) in errors]

    return read


def all_but(first, count):
    """Every event except `count` of one CPU."""
    return set(range(COUNT)) - set(range(first, first + 2 * count, 2))


def replaced(content, old, new):
    assert content.count(old) == 1
    return content.replace(old, new)


def test_a_cut_page_gives_its_whole_records(read):
    content = ticks(version=6).to_bytes()
    assert read(content[: -PAGE + 16 + 3 * 16 + 5]) == (all_but(1 + 2 * 55, 5), ["truncated_input"])


@pytest.mark.parametrize("kind", [{"version": 6}, {"compression": "zlib"}, {"compression": "zstd"}], ids=str)
def test_cuts_at_many_lengths(read, kind):
    content, before, sizes = ticks(**kind).to_bytes(), set(), set()
    for size in range(12, len(content), 13):
        try:
            events, errors = read(content[:size])
        except sqlite3.OperationalError as error:
            assert not before and "truncated" in str(error)
            continue
        assert events >= before and (errors == ["truncated_input"] or len(events) == COUNT)
        before = events
        sizes.add(len(events))
    assert len(sizes) > 5


def test_a_cut_recording_gives_the_first_events_of_each_cpu(tmp_path):
    whole, cut = FIXTURES / "linux-6.12/trace.dat", tmp_path / "trace.dat"
    cut.write_bytes(whole.read_bytes()[:-20000])
    query = "SELECT cpu, ts, name FROM events ORDER BY cpu, id"
    expected, got = rows(connect(whole), query), rows(connect(cut), query)
    assert got[-1][0] == 3 and len(got) < len(expected) and got == expected[: len(got)]


def test_plain_version_7_needs_its_list_of_cpus(read):
    with pytest.raises(sqlite3.OperationalError, match="list of its CPUs' data is missing"):
        read(ticks().to_bytes()[:-300])


def test_a_cut_wrapper_is_reported(read):
    assert read(gzip.compress(ticks().to_bytes())[:-4]) == (set(range(COUNT)), ["truncated_input"])


@pytest.mark.parametrize(
    "damage", [{"commit": 5000}, {"start": 1 << 63}, {"data": bytes(4) + b"\xff" * 4}], ids=str
)
def test_a_bad_page_loses_only_itself(read, damage):
    dat = ticks()
    dat.buffers[""][0][1].update(damage)
    assert read(dat.to_bytes()) == (all_but(2 * 13, 13), ["corrupt_data"])


def test_a_bad_chunk_loses_only_itself(read):
    dat = ticks(compression="zlib", pages_per_chunk=1)
    chunk = zlib.compress(dat.page_bytes(dat.buffers[""][2][1]))
    assert read(replaced(dat.to_bytes(), chunk, chunk[::-1])) == (all_but(1 + 2 * 13, 13), ["corrupt_data"])


def test_a_chunk_that_claims_to_be_huge_is_skipped(read):
    dat = ticks(compression="zlib", pages_per_chunk=1)
    chunk = dat.compressed(dat.page_bytes(dat.buffers[""][0][0]))
    content = replaced(dat.to_bytes(), chunk, chunk[:4] + b"\xff" * 4 + chunk[8:])
    assert read(content) == (all_but(0, 13), ["corrupt_data"])


@pytest.mark.parametrize("record", [b"\x63\0\0\0\1\0\0\0", b"\1\0\0\0"], ids=["unknown", "short"])
def test_a_record_without_a_format_is_skipped(read, record):
    dat = ticks()
    dat.add_record(record, 5000)
    assert read(dat.to_bytes()) == (set(range(COUNT)), ["corrupt_data"])


def test_a_time_below_zero_is_refused(read):
    dat = ticks()
    dat.options.append((OFFSET, "-99999\0"))
    assert read(dat.to_bytes()) == (set(), ["corrupt_data"])


def test_no_data_is_read_twice(read):
    dat = ticks(version=6)
    dat.buffers[""][1] = dat.buffers[""][2]
    content = dat.to_bytes()
    table = content.index(b"flyrecord\0") + 10
    cpu_1, cpu_2 = content[table + 16 : table + 32], content[table + 32 : table + 48]
    assert read(replaced(content, cpu_1, cpu_2)) == (set(range(COUNT)), ["corrupt_data"])


def test_a_loop_of_option_sections_ends(read):
    dat = ticks()
    content = dat.to_bytes()
    first, last = content[24:32], dat.option(0, bytes(8)) + dat.section(15, b"section\0")
    assert read(replaced(content, last, dat.option(0, first))) == (set(range(COUNT)), ["corrupt_data"])


def test_damage_cuts_what_was_open(tmp_path):
    dat = Dat()
    dat.mark(100, "B|1|work")
    dat.add(TICK, 150)
    dat.add(TICK, 160, lost=1)
    dat.buffers[""][0][1]["commit"] = 5000
    dat.add(TICK, 900, cpu=1, tid=2)
    assert rows(connect(dat.write(tmp_path / "trace.dat")), "SELECT dur, unfinished FROM thread_slices") == [
        (50, 1)
    ]


def test_a_record_too_short_for_its_family_is_malformed(tmp_path):
    dat = Dat()
    idle = Format.declare(
        "cpu_idle", "u32 state; u32 cpu_id", '"state=%u cpu_id=%u", REC->state, REC->cpu_id'
    )
    dat.add_record(dat.record(idle, {"state": 1})[:-4], 1)
    trace = connect(dat.write(tmp_path / "trace.dat"))
    assert rows(trace, "SELECT kind, event FROM import_errors") == [("malformed_event", "cpu_idle")]
    assert rows(trace, "SELECT args FROM events") == [('{"state":1,"cpu_id":null}',)]


def test_damaged_symbols_lose_only_names(tmp_path):
    dat = Dat(compression="zlib", symbols={0x1000: "tracing_mark_write"})
    dat.mark(1, "I|1|still here")
    symbols, path = zlib.compress(dat.metadata()[3]), tmp_path / "trace.dat"
    path.write_bytes(replaced(dat.to_bytes(), symbols, symbols[::-1]))
    trace = connect(path)
    assert rows(trace, "SELECT name FROM thread_slices") == [("still here",)]
    assert rows(trace, "SELECT kind FROM import_errors") == [("corrupt_data",)]


@pytest.mark.parametrize(
    "version, old, new, message",
    [
        (7, b"tracing7", b"tracing8", "only versions 6 and 7"),
        (7, b"none\0", b"lzma\0", "other than zlib or zstd"),
        (7, b"7\0\0\x08\0\1\0\0", b"7\0\0\x08\0\0\0\0", "page size"),
        (7, b"size:8;\tsigned:1", b"size:3;\tsigned:1", "layout that is not known"),
        (6, b"flyrecord", b"latency  ", "latency tracer's text"),
        (6, b"\3\0\0\0options", b"\xff\xff\xff\xffoptions", "header is truncated or corrupt"),
    ],
)
def test_headers_that_are_refused(read, version, old, new, message):
    with pytest.raises(sqlite3.OperationalError, match=message):
        read(replaced(ticks(version=version).to_bytes(), old, new))


@pytest.mark.parametrize("page_size, message", [(65536, "more than 512 MiB"), (256, "500 times its size")])
def test_many_cpus_with_huge_chunks_are_refused(read, page_size, message):
    dat = Dat(compression="zstd", page_size=page_size)
    for cpu in range(40):
        dat.add(TICK, 1000, cpu=cpu)
    page, compressed = dat.page_bytes(dat.buffers[""][0][0]), dat.compressed
    huge = compressed(page.ljust(16 << 20, b"\0"))
    dat.compressed = lambda data: huge if data == page else compressed(data)
    with pytest.raises(sqlite3.OperationalError, match=message):
        read(dat.to_bytes())


@pytest.mark.parametrize("kind", [{"version": 6}, {"version": 7}, {"compression": "zstd"}], ids=str)
def test_random_damage_leaves_valid_rows_or_a_clear_error(tmp_path, kind):
    content, chance, readable = ticks(**kind).to_bytes(), random.Random(1), 0
    for n in range(150):
        damaged, path = bytearray(content), tmp_path / f"{n}.dat"
        for _ in range(3):
            damaged[chance.randrange(10, len(content))] = chance.choice([0, 255, chance.randrange(256)])
        path.write_bytes(damaged)
        try:
            events = rows(connect(path), "SELECT ts >= 0 AND json_valid(args), payload FROM events")
        except sqlite3.OperationalError as error:
            assert "trace.dat" in str(error)
            continue
        assert all(valid for valid, _ in events)
        readable += bool(events)
    assert readable > 50


@pytest.mark.parametrize(
    "content",
    [
        ticks(version=6).to_bytes(),
        ticks().to_bytes(),
        ticks(compression="zlib").to_bytes(),
        (FIXTURES / "linux-6.12/trace.dat").read_bytes(),
    ],
    ids=["version 6", "version 7", "compressed", "recorded"],
)
def test_a_second_file_joined_to_the_first_is_reported(tmp_path, content):
    def summary(name, content):
        (tmp_path / name).write_bytes(content)
        trailing = (
            "SELECT count(*) FROM import_errors WHERE kind = 'trailing_data' AND message LIKE '%second%'"
        )
        return rows(connect(tmp_path / name), f"SELECT count(*), ({trailing}) FROM events")[0]

    events, reported = summary("one.dat", content)
    assert reported == 0
    assert summary("two.dat", content * 2) == (events, 1)
