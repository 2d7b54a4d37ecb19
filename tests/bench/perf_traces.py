"""The large perf.data that the benchmark makes for itself."""

import struct

from support import BUILD, FIXTURES, fixture_bytes
from support.perf_writer import SAMPLE, feature_sections, take_apart, with_data_size

KALLSYMS = FIXTURES / "linux-7.2-perf-data/kallsyms.txt.zst"
FINISHED_ROUND = 68
TIME_AT = 32  # after the header, the identifier, the address and the task
OLD_ATTR_SIZE = 128


def for_older_perf(head):
    """perf refuses attrs that are larger than those it knows. Their last bytes are zero here, and are left out."""
    entry_size, start, size = struct.unpack_from("<3Q", head, 16)
    attrs = b""
    for at in range(start, start + size, entry_size):
        attrs += head[at : at + 4] + struct.pack("<I", OLD_ATTR_SIZE) + head[at + 8 : at + OLD_ATTR_SIZE]
        attrs += head[at + entry_size - 16 : at + entry_size]
    sizes = struct.pack("<3Q", OLD_ATTR_SIZE + 16, start, len(attrs))
    return head[:16] + sizes + head[40:start] + attrs.ljust(size, b"\0") + head[start + size :]


def tiled_perf(copies):
    """A recording, followed by its samples again and again. Each copy has 45,049 events in 4.6 MB."""
    path = BUILD / "bench" / f"perf-{copies}.data"
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    head, records, features = take_apart(fixture_bytes("linux-7.2-perf-data/perf.data.zst"))
    again, times = bytearray(), []
    for record in records:
        if record[0] == SAMPLE:
            times.append((len(again) + TIME_AT, struct.unpack_from("<Q", record, TIME_AT)[0]))
        if record[0] in (SAMPLE, FINISHED_ROUND):
            again += record
    span = max(ts for _, ts in times) - min(ts for _, ts in times) + 1_000_000
    size = sum(map(len, records)) + (copies - 1) * len(again)
    partial = path.with_suffix(".part")
    with partial.open("wb") as out:
        out.write(with_data_size(for_older_perf(head), size) + b"".join(records))
        for copy in range(1, copies):
            for at, ts in times:
                struct.pack_into("<Q", again, at, ts + copy * span)
            out.write(again)
        out.write(feature_sections(features, len(head) + size))
    return partial.rename(path)
