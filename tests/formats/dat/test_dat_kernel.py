"""What a trace.dat says of the kernel that wrote it: its release, and where an earlier boot had its code."""

import pytest
from support import connect, rows
from support.dat_writer import Dat, Format

UNAME, LAST_BOOT, MODULES = 5, 24, 25
CALL = Format.declare(
    "call", "void * function; const char * why", '"function=%ps why=%s", REC->function, REC->why'
)
KERNEL, MODULE = 0xFFFFFFFF81000000, 0xFFFFFFFFC0000000
OLD_KERNEL, OLD_MODULE, OLD_UNLOADED = KERNEL + 0x1000, MODULE + 0x500000, MODULE + 0x600000
PLACES = f"{OLD_UNLOADED:x}\tunloaded\n{OLD_KERNEL:x}\t[kernel]\n{OLD_MODULE:x}\text4\n"


class DatWithModules(Dat):
    """Keeps a copy of /proc/modules behind its data."""

    def to_bytes(self):
        self.options.append((MODULES, bytes(8)))
        self.options[-1] = (MODULES, self.number(len(super().to_bytes()), 8))
        return super().to_bytes() + self.section(MODULES, f"ext4 1134592 1 - Live 0x{MODULE:x}\n".encode())


def calls(path, last_boot, addresses):
    """The same addresses in turn in the top instance and in the persistent one."""
    symbols = {
        KERNEL: "_text",
        KERNEL + 0x100: "first",
        KERNEL + 0x1100: "second",
        MODULE + 0x40: "sync\t[ext4]",
    }
    dat = DatWithModules(symbols=symbols, strings={KERNEL + 0x200: "early", KERNEL + 0x1200: "late"})
    dat.options.append((LAST_BOOT, last_boot + "\0"))
    for i, address in enumerate(addresses):
        values = {"function": address, "why": KERNEL + 0x1200}
        dat.add(CALL, 1000 + 2 * i, values)
        dat.add(CALL, 1001 + 2 * i, values, instance="boot")
    found = rows(connect(dat.write(path / "trace.dat")), "SELECT function, why FROM call ORDER BY ts")
    return found[::2], found[1::2]


def test_only_the_last_boots_instance_is_relocated(tmp_path):
    top, persistent = calls(tmp_path, "boot:" + PLACES, [KERNEL + 0x1108])
    assert (top, persistent) == ([("second", "late")], [("first", "early")])


def test_a_module_is_found_where_it_lies_in_this_boot_and_what_is_gone_has_no_name(tmp_path):
    _, persistent = calls(
        tmp_path, "boot:" + PLACES, [OLD_MODULE + 0x44, OLD_UNLOADED + 0x44, KERNEL + 0x108]
    )
    assert [function for function, _ in persistent] == ["sync", hex(OLD_UNLOADED + 0x44), hex(KERNEL + 0x108)]


@pytest.mark.parametrize("last_boot", ["boot:# Current\n", "other:" + PLACES], ids=["used-again", "another"])
def test_an_instance_of_this_boot_keeps_its_addresses(tmp_path, last_boot):
    assert calls(tmp_path, last_boot, [KERNEL + 0x1108]) == ([("second", "late")],) * 2


@pytest.mark.parametrize("version", [6, 7])
@pytest.mark.parametrize(
    "uname, facts",
    [
        ("Linux box 6.12.0-rc1+ x86_64", ("6.12.0-rc1+", "x86_64")),
        ("Linux my old box 5.4.0 armv7l", ("5.4.0", "armv7l")),
        ("Linux", (None, None)),
        (None, (None, None)),
    ],
)
def test_kernel_and_machine(tmp_path, version, uname, facts):
    dat = Dat(version=version)
    dat.options += [(UNAME, uname + "\0")] if uname else []
    dat.add(CALL, 1000)
    found = dict(rows(connect(dat.write(tmp_path / "trace.dat")), "SELECT name, value FROM trace_info"))
    assert (found.get("kernel"), found.get("machine")) == facts
