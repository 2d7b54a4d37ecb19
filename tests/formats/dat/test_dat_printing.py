"""trace.dat: `events.payload` and `events.args`."""

import json

import pytest
from support import connect, rows, shell
from support.dat_writer import Dat, Format

MEMBERS = (
    "int i; short h; u8 b; u64 q; long l; char s[4]; s16 a[3]; u8 mac[6]; u8 ip[4]; void * f; const char * c;"
    "__data_loc char[] d; __rel_loc char[] r; __data_loc u32[] w"
)
VALUES = {
    "i": -7,
    "h": -2,
    "b": 65,
    "q": 2**64 - 2,
    "l": -3,
    "s": "full",
    "a": [1, -2, 3],
    "mac": [1, 2, 3, 4, 5, 255],
    "ip": [10, 0, 0, 1],
    "f": 0x1010,
    "c": 0x40,
    "d": "dynamic",
    "r": "relative",
    "w": [1, 0xBEEF],
}
AS_PAIRS = (
    "i=-7 h=-2 b=65 q=0xfffffffffffffffe l=-3 s=full a=[1,-2,3] mac=[1,2,3,4,5,255] ip=[10,0,0,1] "
    "f=4112 c=64 d=dynamic r=relative w=[1,48879]"
)
# Each variable is used four times by the next, so that evaluating the last would take 4 ** 15 steps.
DOUBLING = (
    "({ int v0 = REC->i; "
    + "".join(f"int v{n + 1} = v{n} + v{n} + v{n} + v{n}; " for n in range(15))
    + "v15; })"
)
SYMBOLS = {0x1000: "probe\t[disk]", 0x1080: "caller", 0x2000: "end"}
MACHINES = pytest.mark.parametrize(
    "machine", [{"long_size": 8}, {"long_size": 4, "big_endian": True}], ids=["little-64", "big-32"]
)


def one_event(path, name, members, printing, values, system="test", strings=(), **machine):
    dat = Dat(symbols=SYMBOLS, strings={0x40: "constant", **dict(strings)}, **machine)
    dat.add(Format.declare(name, members, printing, system, dat.long_size), 1, values)
    return dat.write(path / "trace.dat")


def printed(*arguments, **options):
    [(payload, args)] = rows(connect(one_event(*arguments, **options)), "SELECT payload, args FROM events")
    return payload, json.loads(args)


@MACHINES
def test_args_are_typed(tmp_path, machine):
    assert printed(tmp_path, "e", MEMBERS, '""', VALUES, **machine)[1] == {
        **VALUES,
        "q": "0xfffffffffffffffe",
    }


def test_args_are_valid_json_whatever_the_bytes(tmp_path):
    assert printed(tmp_path, "e", "char s[8]", '""', {"s": b'"\\\n\xff\0x'})[1] == {"s": '"\\\n\ufffd'}


@MACHINES
@pytest.mark.parametrize(
    "printing, expected",
    [
        ('"%llu", (sector_t)REC->b << 32', str(65 << 32)),
        ('"100%% \\"plain\\"" " text"', '100% "plain" text'),
        ('"%d %d %ld %lld %llu", REC->i, REC->h, REC->l, (s64)REC->i, REC->q', f"-7 -2 -3 -7 {2**64 - 2}"),
        ('"%04x|%-4u|%#o|%hhx|%c", REC->b, REC->b, REC->b, REC->i, REC->b', "0041|65  |0101|f9|A"),
        ('"%*d|%.*s|%.2s", 4, REC->i, REC->a[2], __get_str(d), REC->s', "  -7|dyn|fu"),
        ('"%s %s %s %s", REC->s, __get_str(d), __get_rel_str(r), REC->c', "full dynamic relative constant"),
        ('"%d %d %d", REC->b - 5 - 10, REC->b * (REC->a[0] + 1), REC->b & (REC->i ? 1 : 2)', "50 130 1"),
        ('"%d %d %d %d", REC->i / 2, REC->b % 8, REC->b ^ 1, -REC->a[1]', "-3 1 64 2"),
        ('"%d %d %d %d", REC->i < 0, REC->i == -7, !REC->i, ~REC->i', "1 1 0 6"),
        (
            '"%d %u %d", (s8)(REC->b + 190), (unsigned char)REC->i, (REC)->b + 010 + sizeof(REC->a)',
            "-1 249 79",
        ),
        ('"%s", REC->i > 0 ? "up" : REC->i < -9 ? "far" : "down"', "down"),
        (
            '"%s", __print_flags(REC->b | 4, "|", {(1UL << 6), "HI"}, {UNKNOWN, "?"}, {2 * 2, "LO"})',
            "HI|LO|0x1",
        ),
        ('"%s", __print_symbolic(REC->i, {-7, "E2BIG"}, {0, ((void *)0)})', "E2BIG"),
        ('"%s", __print_symbolic(REC->a[0], {HI_SOFTIRQ, "HI"}, {TIMER_SOFTIRQ, "TIMER"})', "TIMER"),
        ('"%s/%s", __print_hex(REC->mac, 2), __print_hex_str(REC->ip, 4)', "01 02/0a000001"),
        ('"%s", __print_array(__get_dynamic_array(w), __get_dynamic_array_len(w) / 4, 4)', "{0x1,0xbeef}"),
        (
            '"%pM %pI4 %*phD", REC->mac, REC->ip, 2, __get_dynamic_array(d)',
            "01:02:03:04:05:ff 10.0.0.1 64-79",
        ),
        ('"%p %ps %pS", REC->f, (void *)REC->f, REC->f', "0x1010 probe [disk] probe+0x10/0x80 [disk]"),
        ('"%ps %s", (void *)REC->b, (char *)REC->f', "0x41 0x1010"),
        # Integer promotions and the usual arithmetic conversions.
        ('"%d %d %d", REC->i < 1U, REC->q > 1, REC->h < (u16)1', "0 1 1"),
        (
            '"%d %u %llu", REC->i >> 1, (u32)REC->i / 2, REC->q / 3',
            f"-4 {(2**32 - 7) // 2} {(2**64 - 2) // 3}",
        ),
        ('"%lld %lld", (s64)(REC->b << 25), (s64)(0xffffffff + REC->b)', f"{(65 << 25) - 2**32} 64"),
        ('"%lld %d", (s64)(REC->b ? REC->i : 0U), (bool)(REC->b << 8)', f"{2**32 - 7} 1"),
        ('"%d %x", *REC->a, ((u8 *)REC->mac)[5]', "1 ff"),
        ('"%d", ({ int x = (REC->b); unsigned long y = (128); ((x) < (y) ? (x) : (y)); })', "65"),
        (
            '"[%*s] [%*.*s] %+d % d %#x", REC->i, "x", 3, 2, REC->s, REC->b, REC->b, 0',
            "[x      ] [ fu] +65  65 0x0",
        ),
        ('"%*pbl %*pb", 8, &REC->l, 12, &REC->l', "0,2-7 ffd"),
        ('"%d", REC->ent.pid == REC->common_pid', "1"),
        # The address of a page depends on a variable of the kernel's.
        ('"page=%p pfn=%d", ((struct page *)vmemmap_base) + REC->b, REC->b', "page=? pfn=65"),
    ],
)
def test_payloads_are_what_c_would_print(tmp_path, machine, printing, expected):
    assert printed(tmp_path, "e", MEMBERS, printing, VALUES, **machine)[0] == expected


@pytest.mark.parametrize(
    "printing, expected",
    [
        # Taken as they are, these would fault or read outside the record.
        ('"%d", 1 / 0', "0"),
        ('"%d %d", REC->i / (REC->b - 65), REC->i % (REC->b - 65)', "0 0"),
        ('"%lld", (-9223372036854775807LL - 1) / (REC->a[0] - 2)', str(-(2**63))),
        ('"%d %d", REC->a[REC->q], REC->a[100000000]', "0 0"),
        ('"%s", __print_hex(REC->ip, REC->i)', "0a 00 00 01"),
        ('"%s", __print_array(REC->ip, 1 << 30, 1)', "{0xa,0x0,0x0,0x1}"),
        ('"%*s", 1 << 30, "x"', "x".rjust(256)),
        pytest.param('"%d", ' + DOUBLING, AS_PAIRS, id="doubling"),
        pytest.param(
            '"%s", __print_flags(1, "' + "-" * 9999 + '"' + ', {0, "x"}' * 999 + ")", AS_PAIRS, id="wide"
        ),
        ('"%s", __print_flags(REC->missing, "|", {1, "A"})', AS_PAIRS),
        ('"%s", __print_hex(12345, 4)', AS_PAIRS),
        ('"%s", __get_cpumask(missing)', AS_PAIRS),
        ('"%s", __get_str(i)', AS_PAIRS),
        ('"%d", sizeof(', AS_PAIRS),
        ('"%999999999d", REC->i', AS_PAIRS),
        pytest.param('"%d", ' + "(" * 100000 + "1" + ")" * 100000, AS_PAIRS, id="deep"),
        pytest.param('"%d", ' + "REC->i + " * 20000 + "1", AS_PAIRS, id="long"),
        ('"%n", REC->i', AS_PAIRS),
        ('"%d %d", REC->i', AS_PAIRS),
        ('"unterminated', AS_PAIRS),
        # What only the kernel could work out.
        ('"%u", jiffies_to_msecs(REC->i)', AS_PAIRS),
        ('"%lu", jiffies - REC->l', AS_PAIRS),
    ],
)
def test_hostile_formats(tmp_path, printing, expected):
    path = one_event(tmp_path, "e", MEMBERS, printing, VALUES)
    ran = shell(f"SELECT payload FROM events('{path}');")
    assert (ran.returncode, ran.stderr, ran.stdout) == (0, "", expected + "\n")


def test_a_dynamic_array_outside_the_record(tmp_path):
    values = {"n": 1, "d": 0xFFFF_FFF0}
    payload, args = printed(tmp_path, "e", "int n; __data_loc char[] d", '"%s", __get_str(d)', values)
    assert (payload, args) == ("n=1 d=", {"n": 1, "d": None})


@MACHINES
@pytest.mark.parametrize(
    "name, members, values, expected",
    [
        (
            "function",
            "unsigned long ip; unsigned long parent_ip",
            {"ip": 0x1000, "parent_ip": 0x1090},
            "probe [disk] <-caller",
        ),
        ("funcgraph_entry", "unsigned long func; int depth", {"func": 0x1080}, "caller() {"),
        ("funcgraph_exit", "unsigned long func; int depth", {"func": 0x1080}, "} /* caller */"),
        ("bputs", "unsigned long ip; const char * str", {"ip": 0x1080, "str": 0x40}, "caller: constant"),
        ("bputs", "unsigned long ip; const char * str", {"ip": 1, "str": 2}, "ip=1 str=2"),
        ("raw_data", "unsigned int id; char buf[]", {"id": 9, "buf": b"\0a\0\1"}, "id=9 buf=[0,97,0,1]"),
    ],
)
def test_ftraces_own_events(tmp_path, machine, name, members, values, expected):
    assert printed(tmp_path, name, members, '""', values, "ftrace", **machine)[0] == expected


@MACHINES
@pytest.mark.parametrize("depth", [2, 12])
def test_a_stack_has_its_own_depth(tmp_path, machine, depth):
    dat = Dat(symbols=SYMBOLS, **machine)
    stack = Format.declare("kernel_stack", "int size; unsigned long caller[8]", '""', "ftrace", dat.long_size)
    head = dat.record(stack, {"size": depth})[: stack.fields["caller"].offset]
    dat.add_record(head + dat.number(0x1084, dat.long_size) * depth, 1)
    assert rows(
        connect(dat.write(tmp_path / "trace.dat")), "SELECT payload, args ->> 'caller' FROM events"
    ) == [("\n".join([" => caller"] * depth), f"[{','.join([str(0x1084)] * depth)}]")]


LONG = object()


@MACHINES
@pytest.mark.parametrize(
    "text, arguments, expected",
    [
        ('a "quoted"\tword\n', [], 'a "quoted"\tword'),
        ("%d %lld %lx", [(-1, 4), (-2, 8), (255, LONG)], "-1 -2 ff"),
        ("%c%c %hd %hhu %u", [b"ok", (-3, 2), (200, 1), bytes(3), (7, 4)], "ok -3 200 7"),
        ("%s|%-4s|%.1s|%03d", [b"ab\0c\0de\0", (5, 4)], "ab|c   |d|005"),
        ("%*d%%", [(4, 4), (50, 4)], "  50%"),
        ("%pS %p %pI4", [(0x1084, LONG), (16, LONG), b"10.0.0.1\0"], "caller+0x4/0xf80 0x10 10.0.0.1"),
        ("%d and %s and %d", [(1, 4), b"open"], "1 and %s and %d"),
        ("%n %d", [(1, 4)], "%n %d"),
    ],
)
def test_trace_printk(tmp_path, machine, text, arguments, expected):
    dat = Dat(**machine)
    packed = b"".join(
        item
        if isinstance(item, bytes)
        else dat.number(item[0], dat.long_size if item[1] is LONG else item[1])
        for item in arguments
    )
    members, values = (
        "unsigned long ip; const char * fmt; u32 buf[]",
        {"ip": 0x1080, "fmt": 0x50, "buf": packed},
    )
    payload, _ = printed(tmp_path, "bprint", members, '""', values, "ftrace", {0x50: text}, **machine)
    assert payload == "caller: " + expected


def test_a_value_of_two_hexadecimal_numbers_is_whole(tmp_path):
    printing = '"dev=0x%x:0x%x n=%d", REC->s_dev >> 20, REC->s_dev & 0xfffff, REC->n'
    path = one_event(tmp_path, "e", "u32 s_dev; int n", printing, {"s_dev": 254 << 20 | 1, "n": 5})
    assert rows(connect(path), "SELECT dev, n FROM e") == [("0xfe:0x1", 5)]
