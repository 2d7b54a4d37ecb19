"""trace.dat: payloads against the kernel's own text of the same captures."""

import re
from collections import defaultdict

import pytest
from support import FIXTURES, connect, fixture_bytes, rows

CAPTURES = {
    "6.12": ("linux-6.12/trace.dat", "linux-6.12/tgid.txt"),
    # A few records of each event of a longer capture, and the kernel's lines for them.
    "7.2": ("linux-7.2-families/each-event.dat", "linux-7.2-families/each-event.txt.zst"),
}
LINE = re.compile(r"^.*?\[(\d{3})\] \S+ +(\d+)\.(\d{6}): (.*)$", re.MULTILINE)

# The kernel prints these with code of its own, and not by the format that it publishes.
OWN_PRINTERS = re.compile(r"sys_(enter|exit)_\w+|kernel_stack|open_path|sync_entry|sync_return")
# These formats call a function of the kernel's, or read one of its variables.
NEED_THE_KERNEL = re.compile(r"jbd2_(run|checkpoint)_stats|writeback_single_inode\w*|binder_(command|return)")


def as_pattern(printed):
    """What a trace.dat can give for a line of the kernel's."""
    pattern = re.escape(printed)
    # A pointer is hashed in text, and NULL has its full width.
    pattern = re.sub(
        r"\b[0-9a-f]{16}\b", lambda found: "(0x[0-9a-f]+)" if int(found[0], 16) else "0+", pattern
    )
    # The formats name these constants without giving their values.
    return re.sub(r"\bI_[A-Z_]+(\\\|I_[A-Z_]+)*|\b(be|none|rt|idle)(?=,\d)", "0x[0-9a-f]+", pattern)


def pairs_of(capture):
    """Each event's name and payload, with the kernel's line for it."""
    binary, text = CAPTURES[capture]
    lines = defaultdict(list)
    for cpu, seconds, fraction, rest in LINE.findall(fixture_bytes(text).decode(errors="replace")):
        lines[int(cpu), int(seconds + fraction)].append(rest)
    query = "SELECT cpu, (ts + 500) / 1000, name, payload FROM events"
    events = rows(connect(FIXTURES / binary), query)
    assert len(events) == sum(map(len, lines.values()))
    return [(name, payload, lines[cpu, microseconds].pop(0)) for cpu, microseconds, name, payload in events]


@pytest.mark.parametrize("capture, least_names", [("6.12", 36), ("7.2", 130)])
def test_payloads_are_what_the_kernel_printed(capture, least_names):
    compared = set()
    for name, payload, line in pairs_of(capture):
        if OWN_PRINTERS.fullmatch(name) or NEED_THE_KERNEL.fullmatch(name):
            continue
        ours = f"{name}: {payload}"
        assert ours == line or re.fullmatch(as_pattern(line), ours), (ours, line)
        compared.add(name)
    assert len(compared) >= least_names


def test_what_needs_the_kernel_is_listed_rather_than_guessed():
    listed = [payload for name, payload, _ in pairs_of("7.2") if NEED_THE_KERNEL.fullmatch(name)]
    assert listed and all(re.fullmatch(r"\w+=\S+( \w+=\S+)*", payload) for payload in listed)
