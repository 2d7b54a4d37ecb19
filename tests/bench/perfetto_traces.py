"""The large Perfetto trace that the benchmark makes for itself."""

from support import BUILD, fixture_bytes
from support.perfetto_writer import fields_of, read_varint, varint

BUNDLE, INTERNED, FOLLOWS_LOSS, IS_FIRST = 1, 12, 42, 87
# From here on every time takes seven bytes, so that moving a copy changes no length.
LATER, TIME_SIZE = 1 << 42, 7

# Where a packet holds times. A column of them starts with an absolute one, and goes on in steps.
TIME, COLUMN, DROP = "time", "column", "drop"
TIMES_IN_BUNDLE = {2: {1: TIME}, 4: {1: COLUMN, 7: COLUMN}, 10: TIME}
TIMES_IN_PACKET = {BUNDLE: TIMES_IN_BUNDLE, FOLLOWS_LOSS: DROP, IS_FIRST: DROP}


def pieces_of(number, value, rule):
    """A field as bytes to copy, and between them ints, which are times to move."""
    if rule == DROP:
        return []
    if isinstance(value, int):
        return [varint(number << 3), value if rule == TIME and value else varint(value)]
    if rule == COLUMN and value:
        first, size = read_varint(value, 0)
        inner = [first, value[size:]]
    elif isinstance(rule, dict):
        inner = [piece for n, v in fields_of(value) for piece in pieces_of(n, v, rule.get(n))]
    else:
        inner = [value]
    size = sum(TIME_SIZE if isinstance(piece, int) else len(piece) for piece in inner)
    return [varint(number << 3 | 2) + varint(size), *inner]


def tiled_perfetto(copies):
    """The busy recording, followed by its kernel events again and again. 28 copies have 8.6 million events."""
    path = BUILD / "bench" / f"busy-{copies}.pftrace"
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    original = fixture_bytes("linux-7.2-perfetto-busy/busy.pftrace.zst")
    texts, times = [bytearray()], []
    for number, packet in fields_of(original):
        if dict(fields_of(packet)).keys() & {BUNDLE, INTERNED}:
            for piece in pieces_of(number, packet, TIMES_IN_PACKET):
                if isinstance(piece, int):
                    times.append(piece)
                    texts.append(bytearray())
                else:
                    texts[-1] += piece
    period = max(times) - min(times) + 10**9
    with open(path.with_suffix(".part"), "wb") as out:
        out.write(original)
        for shift in range(LATER, LATER + (copies - 1) * period, period):
            out.write(b"".join(text + varint(ts + shift) for text, ts in zip(texts, times)) + texts[-1])
    return path.with_suffix(".part").rename(path)
