"""Perfetto traces that are cut, damaged or made to do harm, and files that only look like one."""

import gzip
import sqlite3

import pytest
from support import one, problems, rows
from support.perfetto_writer import (
    bundle,
    compact,
    deflated,
    field,
    marker,
    numbered,
    packed,
    packet,
    sync,
    varint,
    zstd_packed,
)

# ruff: noqa: F811

LIMIT = 32 << 20


def note(ts):
    return bundle(0, marker(ts, 7, f"note {ts}"))


def times(db):
    return [ts for (ts,) in rows(db, "SELECT ts FROM events")]


def errors(db):
    return [kind for (kind,) in rows(db, "SELECT kind FROM import_errors WHERE severity = 'error'")]


def test_a_file_that_is_cut_anywhere(load):
    for size in range(1, len(note(3))):
        db = load(note(1), note(2), note(3)[:size])
        assert (times(db), problems(db)) == ([1, 2], ["truncated_input"])


def test_a_compressed_file_that_is_cut(load):
    db = load(gzip.compress(b"".join(map(note, range(1, 2000))))[:-100])
    assert len(times(db)) > 1500 and set(errors(db)) == {"truncated_input"}


@pytest.mark.parametrize(
    "damage",
    [
        b"\x00" * 50,
        b"\xff" * 50,
        b"\x0a\xff\xff\x7f",
        b"\x0a\x07" + note(2)[2:],
        b"\x10" + note(2)[1:],
        b"\x0b",
    ],
)
def test_reading_resumes_at_the_sync_marker(load, damage):
    db = load(note(1), note(1), damage, note(3), sync(), note(4))
    assert (times(db), errors(db)) == ([1, 1, 4], ["corrupt_data"])


BAD_COMPACT = [(5, "a"), *numbered(packed([2, 1]), packed([1, 1]), packed([7, 8]), packed([1, 1]))]


@pytest.mark.parametrize(
    ("damaged", "kind"),
    [
        (field(1, b"\x0f\x01"), "corrupt_data"),
        (bundle(0, (2, b"\x08\x02\x1a\x7f")), "corrupt_data"),
        (bundle(0, (2, [(1, 2), (3, b"\x12\x7f")])), "corrupt_data"),
        (bundle(0, marker(1 << 62, 7, "late")), "corrupt_data"),
        (bundle(0, (4, [*BAD_COMPACT, (6, packed([0]))])), "corrupt_data"),
        (bundle(0, (4, [*BAD_COMPACT, (6, packed([1, 0]))])), "corrupt_data"),
        (deflated(note(2))[:-1] + b"\x00", "corrupt_data"),
        (deflated(deflated(note(2))), "corrupt_data"),
        (deflated(note(2)[:-1]), "corrupt_data"),
        (lambda: deflated(packet((99, bytes(LIMIT)))), "limit_exceeded"),
        (lambda: b"\x0a" + varint(LIMIT + 1) + bytes(LIMIT + 1), "limit_exceeded"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_packet_is_a_gap(load, damaged, kind):
    damaged = damaged() if callable(damaged) else damaged
    db = load(bundle(0, marker(1, 7, "B|7|a")), damaged, bundle(0, marker(5, 7, "E|7")))
    assert (times(db), errors(db)) == ([1, 5], [kind])
    assert one(db, "SELECT unfinished FROM thread_slices") == 1


def test_what_is_legal_but_odd(load):
    db = load(note(1), b"\x0a\x00", field(2, b"other"), field(3, 5), note(2), field(2, b"last"))
    assert (times(db), problems(db)) == ([1, 2], [])


def test_a_first_packet_that_is_long(load):
    assert times(load(packet((99, bytes(200_000))), note(1))) == [1]


def test_too_high_a_cpu(load):
    db = load(note(1), bundle(1 << 14, compact([(2, 1, 7, 120, "a")])))
    assert (times(db), errors(db)) == ([1], ["limit_exceeded"])


def test_a_bomb_is_refused(load):
    with pytest.raises(sqlite3.Error, match="expand more than 500 times"):
        load(note(1), zstd_packed(packet((99, bytes(LIMIT - 100)))) * 20)


def test_endless_damage_ends_the_reading(load):
    db = load(note(1), note(1), (b"\x00" + sync()) * 2000, note(2))
    assert times(db) == [1, 1] and errors(db).count("limit_exceeded") == 1


@pytest.mark.parametrize(
    "start", ["\n", "\n\n", "\n" * 300, "\n\r\n", "\n# tracer: nop\n", "\n\t\n", "\n \n"]
)
def test_text_that_starts_with_a_blank_line(load, start):
    db = load((start + " bash-7 [000] .... 1.000000: tracing_mark_write: hello\n" * 9).encode())
    assert one(db, "SELECT value FROM trace_info WHERE name = 'format'") != "perfetto"
    assert len(times(db)) == 9
