#!/usr/bin/env python3
"""Print kernel_names.inc, the names of system calls and errors: kernel_names.py KERNEL_SOURCE_FOLDER"""

import re
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

# The table from which the kernel makes each machine's <asm/unistd.h>, and the ABIs that it takes from it.
SYSCALL_TABLES = {
    "X86_64": ("arch/x86/entry/syscalls/syscall_64.tbl", "common 64"),
    "X86": ("arch/x86/entry/syscalls/syscall_32.tbl", "i386"),
    "ARM64": ("scripts/syscall.tbl", "common 64 renameat rlimit memfd_secret"),
    "ARM": ("arch/arm/tools/syscall.tbl", "common eabi"),
    "RISCV64": ("scripts/syscall.tbl", "common 64 riscv rlimit memfd_secret"),
}
ERROR_HEADERS = [
    "include/uapi/asm-generic/errno-base.h",
    "include/uapi/asm-generic/errno.h",
    "include/linux/errno.h",
]


def print_row(lists: str, names: list[tuple[int, str]]) -> None:
    words = []
    expected = None
    for number, name in sorted(names):
        words += [name] if number == expected else [str(number), name]
        expected = number + 1
    lines = textwrap.wrap(" ".join(words), 104)
    print(f"{{{lists},\n" + "\n".join(f' "{line} "' for line in lines) + "},")


def main() -> None:
    source = Path(sys.argv[1])
    machines_of = defaultdict(list)
    for machine, (path, abis) in SYSCALL_TABLES.items():
        for number, abi, name in re.findall(
            r"^(\d+)\s+(\w+)\s+(\w+)", (source / path).read_text(), re.MULTILINE
        ):
            if abi in abis.split():
                machines_of[int(number), name].append(machine)
    shared_by = defaultdict(list)
    for call, machines in machines_of.items():
        shared_by[" | ".join(machines)].append(call)

    release = re.findall(r"^(?:VERSION|PATCHLEVEL) = (\d+)", (source / "Makefile").read_text(), re.MULTILINE)
    print(f"/* Written by kernel_names.py from Linux {'.'.join(release)}. */")
    for lists, calls in shared_by.items():
        print_row(lists, calls)
    headers = "".join((source / path).read_text() for path in ERROR_HEADERS)
    print_row(
        "ERRORS", [(int(number), name) for name, number in re.findall(r"#define\s+(E\w+)\s+(\d+)", headers)]
    )


if __name__ == "__main__":
    main()
