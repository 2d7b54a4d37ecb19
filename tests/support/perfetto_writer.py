"""Writes and takes apart Perfetto's protobuf traces. A message is given as (field number, value) pairs."""

import struct
import zlib

from support import run_tool

SYNC = bytes.fromhex("82477a76b28d42ba81dc33326d57a079")
REALTIME, MONOTONIC, RAW, BOOTTIME = 1, 3, 5, 6


def varint(value):
    value &= (1 << 64) - 1
    out = bytearray()
    while value > 127:
        out.append(value & 127 | 128)
        value >>= 7
    return bytes([*out, value])


def field(number, value):
    """An int is a varint, a float a double, a list a message, and None nothing."""
    if value is None:
        return b""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    if isinstance(value, list):
        value = message(*value)
    if isinstance(value, str):
        value = value.encode()
    return varint(number << 3 | 2) + varint(len(value)) + value


def message(*pairs):
    return b"".join(field(*pair) for pair in pairs)


def numbered(*values):
    """A message whose fields are numbered from 1."""
    return list(enumerate(values, 1))


def packed(values):
    return b"".join(map(varint, values))


def packet(*pairs, sequence=2, ts=None):
    return field(1, [*pairs, (8, ts), (10, sequence)])


def event(ts, tid, number, *values):
    return 2, numbered(ts, tid) + [(number, numbered(*values))]


def marker(ts, tid, text):
    return event(ts, tid, 3, None, text + "\n")


def compact(switches=(), wakings=()):
    """A switch is (ts, prev_state, next tid, priority, name), and a waking (ts, tid, CPU, priority, name, flags)."""
    names = sorted({row[4] for row in [*switches, *wakings]})
    pairs = [(5, name) for name in names]
    for rows, numbers in ((switches, (1, 2, 3, 4, 6)), (wakings, range(7, 13))):
        for position, (number, column) in enumerate(zip(numbers, zip(*rows))):
            if position == 0:
                column = [ts - before for before, ts in zip((0, *column), column)]
            pairs.append((number, packed(map(names.index, column) if position == 4 else column)))
    return 4, pairs


def bundle(cpu, *pairs, envelope=(), sequence=2):
    return packet((1, [(1, cpu), *pairs]), *envelope, sequence=sequence)


def system_info(release):
    return packet((45, [(1, [(1, "Linux"), (3, release), (4, "aarch64")])]), sequence=1)


def snapshot(readings, sequence=1):
    """`readings` maps a clock to its reading, or to (reading, is incremental, unit)."""
    rest = {clock: value if isinstance(value, tuple) else (value,) for clock, value in readings.items()}
    return packet((6, [(1, numbered(clock, *value)) for clock, value in rest.items()]), sequence=sequence)


def sync():
    return field(1, [(10, 1), (36, SYNC)])


def deflated(*packets):
    return field(1, [(50, zlib.compress(b"".join(packets)))])


def zstd_packed(*packets):
    return field(1, [(133, run_tool(["zstd", "-c"], input=b"".join(packets)))])


def read_varint(data, at):
    value = shift = 0
    while data[at] > 127:
        value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def fields_of(data):
    """The (number, value) pairs of a message that holds only varints, doubles and bytes."""
    pairs, at = [], 0
    while at < len(data):
        tag, at = read_varint(data, at)
        value, at = (8, at) if tag & 7 == 1 else read_varint(data, at)
        if tag & 7:
            value, at = data[at : at + value], at + value
        pairs.append((tag >> 3, value))
    return pairs


# What a packet says of its place in its writer's sequence.
FIRST, FOLLOWS_LOSS, CLEARS = (87, 1), (42, 1), (13, 1)
