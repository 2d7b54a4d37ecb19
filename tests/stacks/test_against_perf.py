"""Names and stacks of programs that are compiled and profiled here, against `perf script`."""

import random
import re
import shutil
import subprocess
from collections import Counter
from pathlib import PurePath

import pytest
from support import connect, one, rows, run_tool
from support.profiling import FRAME_POINTERS, compile_program, perf, record

FRAME = re.compile(r"\s*[0-9a-f]+ (.*) \((.*)\)")
OWN_FUNCTIONS = {"mill::Loom<int>::weave", "mill::Loom<long>::weave", "hidden_work"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    try:
        perf(tmp_path, "record", "-o", "probe.data", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "true")
    except subprocess.CalledProcessError as refusal:
        pytest.skip(f"this machine does not let perf record: {refusal.stderr.decode()}")
    monkeypatch.setenv("PERF_BUILDID_DIR", str(tmp_path / "no cache"))
    return tmp_path


def frame_of(line):
    name, path = FRAME.fullmatch(line).groups()
    return name if name != "[unknown]" else path if path.startswith("[") else f"[{PurePath(path).name}]"


def stacks_of_perf(folder):
    """Where unwinding stops, perf may add a frame at the address -1."""
    stacks = []
    for sample in perf(folder, "script", "--no-inline", "-F", "tid,ip,sym,dso").strip().split("\n\n"):
        tid, *lines = sample.split("\n")
        frames = [frame_of(line) for line in reversed(lines) if "ffffffffffffffff" not in line]
        stacks.append((int(tid), ";".join(frames)))
    return stacks


def in_program(stacks):
    """perf has no fixed rule for the aliases in the C library and the loader, so their samples are left out."""
    found = Counter(stack for stack in stacks if stack[1].split(";")[-1] in OWN_FUNCTIONS)
    assert {stack.split(";")[-1] for _, stack in found} == OWN_FUNCTIONS
    return found


def our_stacks(folder, *symbols):
    connection = connect(folder / "perf.data")
    for path in symbols:
        rows(connection, "SELECT ftrace_symbols(?)", str(path))
    return rows(connection, "SELECT tid, stack FROM samples")


@pytest.mark.parametrize(
    ("compiling", "recording"),
    [
        (FRAME_POINTERS, ["-g"]),
        ((*FRAME_POINTERS, "-no-pie"), ["-g", "--buildid-mmap"]),
        (FRAME_POINTERS, ["-g", "--no-buildid"]),
        ((), ["--call-graph", "dwarf"]),
        (("-no-pie",), ["--call-graph", "dwarf", "-z"]),
    ],
    ids=["frame pointers", "fixed addresses", "no build ids", "eh_frame", "compressed"],
)
def test_stacks_are_perfs(folder, compiling, recording):
    compile_program(folder, *compiling)
    record(folder, *recording)
    ours = in_program(our_stacks(folder))
    assert ours == in_program(stacks_of_perf(folder))


@pytest.mark.parametrize("compiling", [(), ("-g", "-fno-exceptions", "-fno-asynchronous-unwind-tables")])
def test_either_kind_of_call_frame_information_leads_back_to_main(folder, compiling):
    compile_program(folder, *compiling)
    record(folder, "--call-graph", "dwarf")
    calls = (
        r"(descend;)+library_work;hidden_work|.*;compare;.*<int>::weave|.*raise.*;on_signal;.*<long>::weave"
    )
    for _, stack in in_program(our_stacks(folder)):
        assert re.fullmatch(f"_start;.*;main;({calls})", stack)


@pytest.mark.parametrize("place", ["beside", ".debug", "given", "given alone", "cache"])
def test_stripped_programs_get_their_names_from_elsewhere(folder, place, monkeypatch):
    compile_program(folder, "-g", *FRAME_POINTERS)
    record(folder, "-g")
    expected = in_program(stacks_of_perf(folder))
    debug_folder = folder / place if place != "beside" else folder
    debug_folder.mkdir(exist_ok=True)
    for name in "calls", "libwork.so":
        debug = debug_folder / f"{name[::-1]}.debug"
        run_tool(["objcopy", "--only-keep-debug", folder / name, debug])
        run_tool(
            ["objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", folder / name, folder / "stripped"]
        )
        (folder / "stripped").replace(folder / name)
        if place in ("given alone", "cache"):
            (folder / name).unlink()
    if place not in ("beside", ".debug"):
        assert not any("weave" in stack or "hidden_work" in stack for _, stack in our_stacks(folder))
    if place == "cache":
        monkeypatch.setenv("PERF_BUILDID_DIR", str(folder / "cache"))
    assert in_program(our_stacks(folder, *[debug_folder] * ("given" in place))) == expected


@pytest.mark.parametrize("recording", [[], ["--no-buildid"]], ids=["by its build id", "by its age"])
def test_a_rebuilt_program_is_not_used(folder, recording):
    compile_program(folder)
    path = record(folder, "-N", *recording)
    run_tool(["touch", "-d", "-1 minute", path])
    compile_program(folder, "-O1")
    connection = connect(path)
    assert rows(
        connection, "SELECT function FROM profile_by_function ORDER BY self_samples DESC LIMIT 2"
    ) in (
        [("[calls]",), ("[libwork.so]",)],
        [("[libwork.so]",), ("[calls]",)],
    )
    problem = one(connection, "SELECT problem FROM stack_files WHERE path = ?", str(folder / "calls"))
    assert ("newer" if recording else "another build") in problem


def test_damaged_call_frame_information_only_ends_stacks(folder):
    compile_program(folder, "-g", "-fno-exceptions", "-fno-asynchronous-unwind-tables")
    record(folder, "--call-graph", "dwarf", rounds=2)
    program, chance = (folder / "calls").read_bytes(), random.Random(1)
    sections = run_tool(["readelf", "-SW", folder / "calls"]).decode()
    places = [
        int(start, 16) + at
        for start, size in re.findall(r"\.(?:eh_frame|debug_frame)\w* +\w+ +\w+ (\w+) (\w+)", sections)
        for at in range(int(size, 16))
    ]
    whole, differences = our_stacks(folder), 0
    for _ in range(30):
        damaged = bytearray(program)
        for at in chance.sample(places, 8):
            damaged[at] = chance.randrange(256)
        (folder / "calls").write_bytes(damaged)
        stacks = our_stacks(folder)
        assert [stack.split(";")[-1] for _, stack in stacks] == [stack.split(";")[-1] for _, stack in whole]
        differences += stacks != whole
    assert differences


def test_profile_by_function_is_perf_report(folder):
    compile_program(folder)
    connection = connect(record(folder, "--call-graph", "dwarf"))
    report = perf(folder, "report", "--stdio", "--no-inline", "-g", "none", "--sort", "symbol")
    theirs = {name: shares for *shares, name in re.findall(r"([\d.]+)% +([\d.]+)% +\[\.\] (\S+)", report)}
    for name in *OWN_FUNCTIONS, "descend", "compare":
        [ours] = rows(
            connection, "SELECT total_percent, self_percent FROM profile_by_function WHERE function = ?", name
        )
        assert ours == pytest.approx([float(share) for share in theirs[name]], abs=0.006), name


@pytest.mark.parametrize("recording", [[], ["--sample-cpu"]])
def test_switch_events_are_perfs_and_its_text_gives_the_same(folder, recording):
    shutil.copy("/bin/sh", folder / "calls")
    (folder / "8").write_text("sleep 0.01; sleep 0.01")
    path = record(folder, "--switch-events", *recording)
    text = perf(folder, "script", "--ns", "--show-switch-events")
    (folder / "text").write_text(text)
    arrivals = re.findall(r"(\d+) +(?:\[(\d+)\] +)?(\d+)\.(\d+): PERF_RECORD_SWITCH IN", text)
    assert len(arrivals) >= 4
    for trace in path, folder / "text":
        running = rows(connect(trace), "SELECT tid, cpu, ts FROM thread_states WHERE state = 'Running'")
        assert running == [(int(tid), int(cpu) if cpu else None, int(s + ns)) for tid, cpu, s, ns in arrivals]
