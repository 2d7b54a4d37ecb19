"""Writes small trace.dat files.

    wakeup = Format.declare("sched_wakeup", "char comm[16]; pid_t pid", '"pid=%d", REC->pid')
    dat = Dat(comms={7: "shell"})
    dat.add(wakeup, 1000, {"comm": "worker", "pid": 8}, cpu=1, tid=7)
    path = dat.write(tmp_path / "trace.dat")

`Format(text)` takes a kernel's whole `format` file instead. A value is an integer, a string, bytes or a list
of integers; a field that is left out is zero or empty.
"""

import re
import zlib
from collections import namedtuple

from support import run_tool

HARDIRQ, SOFTIRQ, NMI = 0x08, 0x10, 0x40
DATE, CPU_STATISTICS, BUFFER, TRACE_CLOCK, OFFSET, CPU_COUNT, TIME_SHIFT, TSC_TO_NS = 1, 2, 3, 4, 7, 8, 12, 14
PADDING, TIME_EXTEND, TIME_STAMP = 29, 30, 31

COMMON_FIELDS = (
    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
    "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
    "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
    "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n"
)

Field = namedtuple("Field", "declaration offset size")


def type_size(declaration, long_size):
    """The size of what is declared, or of one element if it is an array."""
    sizes = [
        (r"\*", long_size),
        (r"long long|[us]64\b|\b(sector|loff|ktime)_t\b", 8),
        (r"\blong\b|\b(s?size|ino)_t\b", long_size),
        (r"\bshort\b|[us]16\b", 2),
        (r"\b(char|bool)\b|[us]8\b", 1),
    ]
    return next((size for pattern, size in sizes if re.search(pattern, declaration)), 4)


class Format:
    """An event's format. Its ID is replaced by one that is unique in the file."""

    def __init__(self, text, system="test"):
        self.text, self.system = text, system
        self.fields = {}
        for declaration, offset, size in re.findall(r"field:([^;]*);\s*offset:(\d+);\s*size:(\d+);", text):
            name = re.search(r"(\w+)(\[[^\]]*\])?$", declaration)[1]
            self.fields[name] = Field(declaration, int(offset), int(size))

    @classmethod
    def declare(cls, name, members, print_format='""', system="test", long_size=8):
        """Lays out C members, as in "int a; char b[16]; __data_loc char[] c", after the common fields."""
        lines, offset = "", 8
        for member in filter(None, map(str.strip, members.split(";"))):
            dynamic = "_loc " in member
            element = 4 if dynamic else type_size(member, long_size)
            count = re.search(r"\[(\d*)\]$", member)
            size = element * (int(count[1] or 0) if count else 1)
            signed = (
                not dynamic and "*" not in member and re.match(r"(int|long|short|s\d+|pid_t|loff_t) ", member)
            )
            offset += -offset % element
            lines += f"\tfield:{member};\toffset:{offset};\tsize:{size};\tsigned:{int(bool(signed))};\n"
            offset += size
        return cls(
            f"name: {name}\nID: 0\nformat:\n{COMMON_FIELDS}\n{lines}\nprint fmt: {print_format}\n", system
        )


def marker_format(long_size=8):
    return Format.declare(
        "print", "unsigned long ip; char buf[]", '"%ps: %s", (void *)REC->ip, REC->buf', "ftrace", long_size
    )


class Dat:
    """`symbols` maps addresses to names, `strings` to trace_printk formats, `comms` tids to names."""

    def __init__(
        self,
        *,
        version=7,
        compression="none",
        big_endian=False,
        long_size=8,
        page_size=4096,
        cpus=None,
        clock="local",
        comms=(),
        symbols=(),
        strings=(),
        pages_per_chunk=2,
    ):
        self.version, self.compression, self.big_endian = version, compression, big_endian
        self.long_size, self.page_size, self.cpus, self.clock = long_size, page_size, cpus, clock
        self.comms, self.symbols, self.strings = dict(comms), dict(symbols), dict(strings)
        self.pages_per_chunk = pages_per_chunk
        self.options = []  # (id, bytes)
        self.instance_clocks = {}
        self.ids = {}
        self.buffers = {"": {}}  # instance -> CPU -> pages
        self.marker_format = marker_format(long_size)

    def number(self, value, size):
        return (value % (1 << 8 * size)).to_bytes(size, "big" if self.big_endian else "little")

    def add(self, event, ts, values=(), *, tid=1, flags=0, **where):
        """Appends an event. See add_record for `where`."""
        self.add_record(self.record(event, values, tid=tid, flags=flags), ts, **where)

    def mark(self, ts, text, **details):
        """Appends a write to trace_marker."""
        ip = next((address for address, name in self.symbols.items() if name == "tracing_mark_write"), 0)
        self.add(self.marker_format, ts, {"ip": ip, "buf": text + "\n"}, **details)

    def record(self, event, values=(), *, tid=1, flags=0):
        identifier = self.ids.setdefault(event, len(self.ids) + 1)
        values = {"common_type": identifier, "common_flags": flags, "common_pid": tid, **dict(values)}
        assert values.keys() <= event.fields.keys()
        record = bytearray(max(field.offset + field.size for field in event.fields.values()))
        for name, (declaration, offset, size) in event.fields.items():
            value = values.get(name, b"")
            if isinstance(value, int):
                value = self.number(value, size)
            elif isinstance(value, str):
                value = value.encode() + b"\0"
            elif isinstance(value, list):
                value = b"".join(self.number(item, type_size(declaration, self.long_size)) for item in value)
            if "_loc " in declaration and not isinstance(values.get(name), int):
                start = len(record) - (offset + size if "__rel_loc" in declaration else 0)
                record += value
                value = self.number(len(value) << 16 | start, 4)
            value = value[:size] if size else value
            record[offset : offset + len(value)] = value
        return bytes(record)

    def entry(self, kind, delta):
        return self.number(kind << 27 | delta if self.big_endian else delta << 5 | kind, 4)

    def add_record(self, record, ts, *, cpu=0, instance="", lost=None, absolute=False, discarded=False):
        """With `lost`, starts a page that says so many events were lost: 0 for "some"."""
        record += bytes(-len(record) % 4)
        pages = self.buffers.setdefault(instance, {}).setdefault(cpu, [])
        room = self.page_size - 8 - 2 * self.long_size
        if not pages or lost is not None or len(pages[-1]["data"]) + len(record) + 16 > room:
            pages.append({"start": ts, "now": ts, "lost": lost, "data": b""})
        page = pages[-1]
        delta = ts - page["now"]
        page["now"] = ts
        if absolute or not 0 <= delta < 1 << 27:
            kind, time = (TIME_STAMP, ts % (1 << 59)) if absolute or delta < 0 else (TIME_EXTEND, delta)
            page["data"] += self.entry(kind, time % (1 << 27)) + self.number(time >> 27, 4)
            delta = 0
        if discarded:
            page["data"] += self.entry(PADDING, delta) + self.number(len(record), 4) + record[4:]
        elif len(record) <= 28 * 4:
            page["data"] += self.entry(len(record) // 4, delta) + record
        else:
            page["data"] += self.entry(0, delta) + self.number(len(record) + 4, 4) + record

    def page_bytes(self, page):
        commit, data = len(page["data"]), page["data"]
        if page["lost"] is not None:
            commit -= 1 << 31  # The kernel's flag is an int, so it fills the upper half of a 64-bit long.
        if page["lost"]:
            commit |= 1 << 30
            data += self.number(page["lost"], self.long_size)
        header = self.number(page["start"], 8) + self.number(page.get("commit", commit), self.long_size)
        return (header + data).ljust(self.page_size, b"\0")

    def sized(self, data, width):
        data = data.encode() if isinstance(data, str) else data
        return self.number(len(data), width) + data

    def metadata(self):
        """The six parts that both versions have, in order."""
        long, start = self.long_size, 8 + self.long_size
        page = (
            "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
            f"\tfield: local_t commit;\toffset:8;\tsize:{long};\tsigned:1;\n"
            f"\tfield: char data;\toffset:{start};\tsize:{self.page_size - start};\tsigned:0;\n"
        )
        systems = {"ftrace": []}
        for event, identifier in self.ids.items():
            text = re.sub(r"ID: \d+", f"ID: {identifier}", event.text, count=1)
            systems.setdefault(event.system, []).append(self.sized(text, 8))
        lists = {name: self.number(len(texts), 4) + b"".join(texts) for name, texts in systems.items()}
        escapes = str.maketrans({"\n": "\\n", "\t": "\\t", '"': '\\"'})
        return [
            b"header_page\0" + self.sized(page, 8) + b"header_event\0" + self.sized("# entry header\n", 8),
            lists.pop("ftrace"),
            self.number(len(lists), 4)
            + b"".join(name.encode() + b"\0" + data for name, data in lists.items()),
            self.sized("".join(f"{at:0{2 * long}x} t {name}\n" for at, name in self.symbols.items()), 4),
            self.sized(
                "".join(f'0x{at:x} : "{text.translate(escapes)}"\n' for at, text in self.strings.items()), 4
            ),
            self.sized("".join(f"{tid} {name}\n" for tid, name in self.comms.items()), 8),
        ]

    def option(self, identifier, data):
        return self.number(identifier, 2) + self.sized(data, 4)

    def cpu_count(self):
        return self.cpus or 1 + max((cpu for cpus in self.buffers.values() for cpu in cpus), default=0)

    def version_6(self, out):
        out += b"".join(self.metadata()) + self.number(self.cpu_count(), 4) + b"options  \0"
        out += b"".join(self.option(*option) for option in [(TRACE_CLOCK, b""), *self.options])
        links = {}
        for name in filter(None, self.buffers):
            links[name] = len(out) + 6
            out += self.option(BUFFER, bytes(8) + name.encode() + b"\0")
        out += bytes(2)
        for name, cpus in self.buffers.items():
            if name:
                out[links[name] : links[name] + 8] = self.number(len(out), 8)
            table = len(out) + 10
            out += b"flyrecord\0" + bytes(16 * self.cpu_count())
            out += self.sized(f"[{self.instance_clocks.get(name, self.clock)}]\n", 8)
            for cpu in range(self.cpu_count()):
                out += bytes(-len(out) % self.page_size)
                data = b"".join(map(self.page_bytes, cpus.get(cpu, [])))
                out[table + 16 * cpu : table + 16 * cpu + 16] = self.number(len(out), 8) + self.number(
                    len(data), 8
                )
                out += data

    def compressed(self, data):
        packed = run_tool(["zstd", "-cq"], input=data) if self.compression == "zstd" else zlib.compress(data)
        return self.number(len(packed), 4) + self.number(len(data), 4) + packed

    def section(self, identifier, data, compressed=False):
        return self.number(identifier, 2) + self.number(compressed, 2) + bytes(4) + self.sized(data, 8)

    def buffer_section(self, out, name):
        """Appends an instance's data, and returns the option that describes it."""
        packed, start, table = self.compression != "none", len(out), b""
        out += self.section(BUFFER, b"", packed)
        for cpu, pages in sorted(self.buffers[name].items()):
            out += bytes(-len(out) % self.page_size)
            data, step = b"".join(map(self.page_bytes, pages)), self.pages_per_chunk * self.page_size
            table += self.number(cpu, 4) + self.number(len(out), 8)
            if packed:
                chunks = [self.compressed(data[at : at + step]) for at in range(0, len(data), step)]
                out += self.number(len(chunks), 4)
                data = b"".join(chunks)
            table += self.number(len(data), 8)
            out += data
        out[start + 8 : start + 16] = self.number(len(out) - start - 16, 8)
        names = f"{name}\0{self.instance_clocks.get(name, self.clock)}\0".encode()
        sizes = self.number(self.page_size, 4) + self.number(len(self.buffers[name]), 4)
        return self.option(BUFFER, self.number(start, 8) + names + sizes + table)

    def version_7(self, out):
        packed = self.compression != "none"
        out += self.compression.encode() + b"\0" + (b"1\0" if packed else b"\0") + bytes(8)
        link, options = len(out) - 8, b""
        for identifier, data in enumerate(self.metadata(), 16):
            options += self.option(identifier, self.number(len(out), 8))
            out += self.section(identifier, self.compressed(data) if packed else data, packed)
        options += self.option(TRACE_CLOCK, f"[{self.clock}]\n\0")
        options += self.option(CPU_COUNT, self.number(self.cpu_count(), 4))
        options += b"".join(self.option(*option) for option in self.options)
        out[link : link + 8] = self.number(len(out), 8)
        out += self.section(0, options + self.option(0, bytes(8)))
        link = len(out) - 8
        options = b"".join([self.buffer_section(out, name) for name in self.buffers])
        out[link : link + 8] = self.number(len(out), 8)
        out += self.section(0, options + self.option(0, bytes(8)))
        out += self.section(15, b"section\0")

    def to_bytes(self):
        out = bytearray(b"\x17\x08Dtracing%d\0" % self.version)
        out += bytes([self.big_endian, self.long_size]) + self.number(self.page_size, 4)
        (self.version_6 if self.version == 6 else self.version_7)(out)
        return bytes(out)

    def write(self, path):
        path.write_bytes(self.to_bytes())
        return path
