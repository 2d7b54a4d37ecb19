"""The traces that the benchmark makes for itself."""

import random
import re
import subprocess

from support import BUILD, fixture_bytes
from support.generate import line, switch

FOLDER = BUILD / "bench"
FEW_COPIES = 4  # for the parts that make several files
SECONDS = re.compile(rb"(?<=\] .{5} ) *(\d+)(?=\.\d{6}: )")


BUSY, VARIED = "linux-6.12-busy", "linux-7.2-families"


def tiled(copies, recording=BUSY):
    """The recording, repeated end to end, each copy later than the last."""
    path = FOLDER / f"{recording}-{copies}.txt"
    if path.exists():
        return path
    FOLDER.mkdir(parents=True, exist_ok=True)
    header, first_event, rest = fixture_bytes(f"{recording}/tgid.txt.zst").rpartition(b"|         |\n")
    pieces = SECONDS.split(rest)  # text, seconds, text, ...
    seconds = [int(piece) for piece in pieces[1::2]]
    with open(path.with_suffix(".part"), "wb") as out:
        out.write(header + first_event)
        for copy in range(copies):
            offset = copy * (seconds[-1] - seconds[0] + 1)
            pieces[1::2] = [b"%5d" % (second + offset) for second in seconds]
            out.write(b"".join(pieces))
    return path.with_suffix(".part").rename(path)


def swap_neighbours(lines, chance):
    for i in range(100, len(lines) - 100, 100):
        other = i + chance.randrange(1, 20)
        lines[i], lines[other] = lines[other], lines[i]


def delay_one(by):
    return lambda lines, _: lines.insert(len(lines) - 10, lines.pop(len(lines) - 10 - by))


DISORDERS = {
    "2% of the lines a few places off": swap_neighbours,
    "one line 1,000 late": delay_one(1000),
    "one line a million late": delay_one(1_000_000),
}


def disordered(source, name):
    lines = source.read_bytes().splitlines(keepends=True)
    DISORDERS[name](lines, random.Random(1))
    path = FOLDER / "disordered.txt"
    path.write_bytes(b"".join(lines))
    return path


def compressed(source, program):
    path = source.with_suffix("." + program)
    if not path.exists():
        path.write_bytes(subprocess.check_output([program, "-c", source]))
    return path


def marker(text):
    return 1, f"tracing_mark_write: {text}"


# Each is (how many, the tid and event of line `i` out of `n`).
EXTREMES = {
    "threads": (100_000, lambda i, n: (i + 1, switch(i + 1, "S", i + 2))),
    "distinct marker names": (1_000_000, lambda i, n: marker(f"I|1|name {i}")),
    "fences left open": (1_000_000, lambda i, n: (1, f"fence_init: driver=d timeline=t context=1 seqno={i}")),
    "block requests left open": (
        1_000_000,
        lambda i, n: (1, f"block_rq_issue: 8,0 R 512 () {i % 1000} + 1 [a]"),
    ),
    "markers nested, then ended": (200_000, lambda i, n: marker("B|1|deep" if i < n // 2 else "E")),
    "ends unmatched, 100,000 deep": (
        1_100_000,
        lambda i, n: (
            marker("B|1|deep") if i < n // 11 else (1, "mm_vmscan_direct_reclaim_end: nr_reclaimed=1")
        ),
    ),
}


def extreme(name, count):
    FOLDER.mkdir(parents=True, exist_ok=True)
    path = FOLDER / "extreme.txt"
    with open(path, "w") as out:
        for i in range(count):
            tid, event = EXTREMES[name][1](i, count)
            out.write(line(tid, 0, i + 1, event))
    return path
