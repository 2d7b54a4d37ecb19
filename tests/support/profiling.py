"""Compiles the programs of tests/stacks/programs, and profiles them with perf."""

from subprocess import DEVNULL

from support import ROOT, run_tool

SOURCES = ROOT / "tests/stacks/programs"
FRAME_POINTERS = ("-fno-omit-frame-pointer",)


def compile_program(folder, *options):
    compiler = ["g++", "-O2", "-fno-optimize-sibling-calls", "-Wl,--build-id", *options]
    run_tool([*compiler, "-shared", "-fPIC", "-o", folder / "libwork.so", SOURCES / "library.cc"])
    linking = [f"-L{folder}", "-lwork", f"-Wl,-rpath,{folder}"]
    run_tool([*compiler, "-o", folder / "calls", SOURCES / "calls.cc", *linking])


def perf(folder, *arguments):
    """With a cache of its own, so that it leaves nothing in ~/.debug."""
    return run_tool(
        ["perf", "--buildid-dir", folder / "cache", *arguments], cwd=folder, stdin=DEVNULL
    ).decode()


def record(folder, *options, rounds=8, period=500_000):
    perf(
        folder,
        "record",
        "--no-bpf-event",  # or it waits a second at its end
        "-o",
        "perf.data",
        "-e",
        "cpu-clock:u",
        "-c",
        str(period),
        *options,
        "--",
        folder / "calls",
        str(rounds),
    )
    return folder / "perf.data"
