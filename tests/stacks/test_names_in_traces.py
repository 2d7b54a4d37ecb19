"""Names and stacks that a trace holds itself."""

import io
import tarfile

import pytest
from support import connect, one, rows
from support.perf_writer import KERNEL, TEXT, Recording, padded
from support.perfetto_writer import numbered, packed, packet

KSYMBOL = 17
CLEARS = (13, 1)
INTERNED = [
    (7, numbered(1, packed([1, 2, 3]))),
    *[(6, numbered(*frame)) for frame in ((1, 1), (2, None, 1, 0x40), (3, None, 1, 0x80))],
    (5, numbered(1, "_ZN4mill4mainEv")),
    (19, [(1, 1), (2, 1), (7, 1)]),
    (16, numbered(1, b"\xfe\x01")),
    (17, numbered(1, "libloom.so")),
]
PROFILE = packet(CLEARS, (66, numbered(0, 10, 11, 1)), (12, INTERNED), ts=5)


def symbols(build_id):
    inlined_first = [(2, numbered("spin(int) const")), (2, numbered("weave"))]
    return packet((61, [(1, "/libloom.so"), (2, build_id), (3, [(1, 0x40), *inlined_first])]))


def bundle(trace, additions):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, data in ("trace.perfetto", trace), ("symbols.pb", additions):
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


@pytest.mark.parametrize("join", [bytes.__add__, bundle])
@pytest.mark.parametrize(("build_id", "named"), [(b"\xfe\x01", "weave;spin"), (b"\xfe\x02", "[libloom.so]")])
def test_perfettos_symbols_name_frames_of_their_build(save, join, build_id, named):
    connection = connect(save(join(PROFILE, symbols(build_id))))
    assert one(connection, "SELECT stack FROM samples") == f"mill::main;{named};[libloom.so]"


def test_track_events_have_their_own_stacks(save):
    thread = packet((60, [(1, 1), (4, [(1, 10), (2, 11)])]), sequence=9)
    inline = (55, [(1, numbered("outer")), (1, numbered("inner"))])
    events = [
        packet(CLEARS, (11, [(9, 3), (11, 1), (23, "a"), (56, 1)]), (12, INTERNED), ts=1),
        packet((11, [(9, 3), (11, 1), (23, "b"), inline]), ts=2),
    ]
    assert rows(connect(save(thread + b"".join(events))), "SELECT name, stack FROM thread_slices") == [
        ("a", "mill::main;[libloom.so];[libloom.so]"),
        ("b", "outer;inner"),
    ]


def test_loaded_code_has_its_name_only_while_it_is_there(db, save):
    recording, address = Recording(), TEXT + 0x2000
    recording.mmap(0, -1, TEXT, 0x1000, b"[kernel.kallsyms]_text", TEXT)
    for ts, is_unloaded in (2, 0), (4, 1):
        recording.side(
            KSYMBOL, recording.pack("QIHH", address, 0x100, 1, is_unloaded) + padded(b"bpf_sieve"), ts
        )
    for ts in 1, 3, 5:
        recording.sample(ts, 7, chain=[KERNEL, address + 8, TEXT + 0x110])
    kallsyms = f"{TEXT:x} T _text\n{TEXT + 0x100:x} T poll\n{TEXT + 0x9000:x} t later\t[module]\n"
    rows(db, "SELECT ftrace_symbols(?)", str(save(kallsyms.encode(), "kallsyms")))
    assert rows(db, "SELECT stack FROM samples(?)", str(save(recording.as_file()))) == [
        ("poll;[kernel.kallsyms]",),
        ("poll;bpf_sieve",),
        ("poll;[kernel.kallsyms]",),
    ]
