"""Writes small perf.data files of any layout, and takes recorded ones apart."""

import struct

from support import run_tool

MMAP, LOST, COMM, THROTTLE, FORK, SAMPLE, LOST_SAMPLES, DEFERRED_CHAIN = 1, 2, 3, 5, 7, 9, 13, 22
ATTR, TRACING_DATA, AUXTRACE, THREAD_MAP, FEATURE, COMPRESSED, COMPRESSED2 = 64, 66, 71, 73, 80, 81, 83
IP, TID, TIME, ADDR, READ, CHAIN, ID, CPU, PERIOD, STREAM_ID, RAW = (1 << bit for bit in range(11))
IDENTIFIER = 0x10000
USUAL = IDENTIFIER | IP | TID | TIME | CPU | PERIOD
KERNEL, USER, DEFERRED = (2**64 - mark for mark in (128, 512, 640))
TEXT = 0xFFFFFFFF81000000

HEADER_PAGE = b"\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n"
TICK_FORMAT = b"""name: tick
ID: 7
format:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;
\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;
\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;

\tfield:int value;\toffset:8;\tsize:4;\tsigned:1;

print fmt: "value=%d", REC->value
"""


def padded(text):
    return text + bytes(8 - len(text) % 8)


class Recording:
    """It has two events: the tracepoint `tick`, whose id is 11, and `cpu-clock`, whose id is 12."""

    def __init__(self, order="<", tick=USUAL | RAW, clock=USUAL | CHAIN, read_format=0):
        self.order, self.parts, self.read_format = order, {11: tick, 12: clock}, read_format
        self.records = []
        self.features = {3: self.string(b"host"), 4: self.string(b"9.9.9"), 6: self.string(b"s390x")}
        self.features[1] = self.tracing_data()

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def string(self, text):
        return self.pack("I", len(padded(text))) + padded(text)

    def tracing_data(self):
        start = b"\x17\x08\x44tracing0.6\0" + bytes([self.order == ">", 8]) + self.pack("I", 4096)
        pages = (
            b"header_page\0" + self.pack("Q", len(HEADER_PAGE)) + HEADER_PAGE + b"header_event\0" + bytes(8)
        )
        formats = self.pack("II", 0, 1) + b"demo\0" + self.pack("IQ", 1, len(TICK_FORMAT)) + TICK_FORMAT
        return start + pages + formats + bytes(16)

    def attr(self, number):
        kind, config = (2, 7) if number == 11 else (1, 0)
        sample_id_all = 1 << (18 if self.order == "<" else 63 - 18)
        return self.pack(
            "IIQQQQQ", kind, 80, config, 1, self.parts[number], self.read_format, sample_id_all
        ).ljust(80, b"\0")

    def record(self, kind, body, misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def add(self, kind, body, misc=0):
        self.records.append(self.record(kind, body, misc))

    def origin(self, number, ts, pid, tid, cpu, has):
        parts = {TID: ("ii", pid, tid), TIME: ("Q", ts), ADDR: ("Q", 5), ID: ("Q", number)}
        parts |= {STREAM_ID: ("Q", 6), CPU: ("II", cpu, 0)}
        return b"".join(self.pack(*values) for bit, values in parts.items() if has & bit)

    def side(self, kind, body, ts, misc=0, cpu=0):
        has = self.parts[11] & ~ADDR
        identifier = self.pack("Q", 11) if has & IDENTIFIER else b""
        self.add(kind, body + self.origin(11, ts, 1, 1, cpu, has) + identifier, misc)

    def sample(self, ts, tid, *, pid=None, cpu=0, ip=TEXT, chain=(), number=12, raw=b"", values=()):
        has = self.parts[number]
        body = self.pack("Q", number) * bool(has & IDENTIFIER) + self.pack("Q", ip) * bool(has & IP)
        body += self.origin(number, ts, pid or tid, tid, cpu, has) + self.pack("Q", 250) * bool(has & PERIOD)
        body += self.pack(f"{len(values)}Q", *values) * bool(has & READ)
        body += self.pack(f"{len(chain) + 1}Q", len(chain), *chain) * bool(has & CHAIN)
        self.add(SAMPLE, body + (self.pack("I", len(raw)) + raw) * bool(has & RAW), 1 if ip >= TEXT else 2)

    def tick(self, ts, tid, value, *, kernel_tid=None, flags=0, **others):
        self.sample(
            ts, tid, number=11, raw=self.pack("HBBii", 7, flags, 0, kernel_tid or tid, value), **others
        )

    def comm(self, ts, tid, name, pid=None, by_exec=False):
        self.side(COMM, self.pack("ii", pid or tid, tid) + padded(name), ts, 0x2000 * by_exec)

    def fork(self, ts, child, parent):
        self.side(FORK, self.pack("iiiiQ", child, parent, child, parent, ts), ts)

    def mmap(self, ts, pid, start, size, path, offset=0):
        self.side(MMAP, self.pack("iiQQQ", pid, pid, start, size, offset) + padded(path), ts)

    def data(self, compression):
        data = b"".join(self.records)
        if not compression:
            return data
        stream = run_tool(["zstd", "-c"], input=data)
        pieces = [stream[at : at + 50] for at in range(0, len(stream), 50)]
        if compression == COMPRESSED2:
            pieces = [self.pack("Q", len(piece)) + padded(piece) for piece in pieces]
        return b"".join(self.record(compression, piece) + self.record(68, b"") for piece in pieces)

    def magic(self):
        return b"PERFILE2" if self.order == "<" else b"2ELIFREP"

    def as_pipe(self, compression=None):
        head = [self.record(ATTR, self.attr(number) + self.pack("Q", number)) for number in self.parts]
        head += [
            self.record(FEATURE, self.pack("Q", n) + part) for n, part in self.features.items() if n != 1
        ]
        formats = padded(self.features[1])
        head.append(self.record(TRACING_DATA, self.pack("II", len(formats), 0)) + formats)
        return self.magic() + self.pack("Q", 16) + b"".join(head) + self.data(compression)

    def as_file(self, compression=None, long_size=8):
        attrs = b"".join(self.attr(n) + self.pack("QQ", 104 + 8 * i, 8) for i, n in enumerate(self.parts))
        data, bits, width = (
            self.data(compression),
            sum(1 << number for number in self.features),
            8 * long_size,
        )
        head = self.magic() + self.pack("8Q", 104, 96, 120, len(attrs), 120 + len(attrs), len(data), 0, 0)
        head += b"".join(
            self.pack("Q" if width == 64 else "I", (bits >> at) % 2**width) for at in range(0, 256, width)
        )
        head += self.pack("QQ", *self.parts) + attrs + data
        return head + feature_sections(
            [part for _, part in sorted(self.features.items())], len(head), self.order
        )


def feature_sections(features, offset, order="<"):
    """What follows the data, if that ends at `offset`."""
    table, offset = b"", offset + 16 * len(features)
    for feature in features:
        table += struct.pack(order + "QQ", offset, len(feature))
        offset += len(feature)
    return table + b"".join(features)


def take_apart(file):
    """A little-endian file as the bytes before its data, its records, and its features."""
    start, size = struct.unpack_from("<QQ", file, 40)
    records, at = [], start
    while at < start + size:
        records.append(file[at : at + struct.unpack_from("<H", file, at + 6)[0]])
        at += len(records[-1])
    count = bin(int.from_bytes(file[72:104], "little")).count("1")
    sections = struct.iter_unpack("<QQ", file[at : at + 16 * count])
    return file[:start], records, [file[offset : offset + length] for offset, length in sections]


def with_data_size(head, size):
    return head[:48] + struct.pack("<Q", size) + head[56:]
