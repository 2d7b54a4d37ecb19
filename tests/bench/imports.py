"""The parts of the benchmark that time imports."""

import os
import subprocess
from contextlib import closing

import traces
from perf_traces import KALLSYMS, tiled_perf
from perfetto_traces import tiled_perfetto
from support import BUILD, connect, quoted, rows
from support.profiling import FRAME_POINTERS, compile_program, record
from timing import best_of, importing, in_shell, running, show

CORES = f"{len(os.sched_getaffinity(0))} cores"


def serial_share(path):
    def job():
        return [float(word) for word in subprocess.check_output([BUILD / "serial_share", path]).split()]

    [(seconds, serial)] = best_of(3, job)
    show("the serial stage, on 1 thread", serial, f"{serial / seconds:.0%} of that import")


def bench_import(options):
    size = options.trace.stat().st_size
    first_events = in_shell(f"SELECT ts, name, payload FROM events({quoted(options.trace)}) LIMIT 10")
    jobs = running("wc", "-l", options.trace), importing(options.trace), importing(options.trace, 1)
    (counting, _), *imports, (peek, _) = best_of(7, *jobs, first_events)
    show(f"wc -l of {size / 1e9:.2f} GB", counting)
    for label, (seconds, memory) in zip([f"import, {CORES}", "import, 1 thread"], imports):
        show(label, seconds, f"{seconds / counting:.1f} x wc -l, memory {memory / size:.2f} x the file")
    serial_share(options.trace)
    show("first 10 events, with no import", peek, f"{peek / counting:.3f} x wc -l")


def bench_varied(options):
    """A trace that repeats itself flatters the caches. These have many kinds of event."""
    varied = traces.tiled(96, traces.VARIED)
    paths = [varied, options.phone] if options.phone else [varied]
    (counting, _), *imports = best_of(7, running("wc", "-l", varied), *map(importing, paths))
    show(f"wc -l of {varied.stat().st_size / 1e9:.2f} GB", counting)
    for path, (seconds, memory) in zip(paths, imports):
        show(path.name, seconds, f"{seconds / counting:.1f} x that wc -l, {memory / 1e9:.2f} GB")


def bench_window(options):
    bounds = "SELECT value FROM trace_info WHERE name IN ('start_ts', 'end_ts') ORDER BY 1"
    with closing(connect(options.trace)) as connection:
        (start,), (end,) = rows(connection, bounds)
    middle = (start + end) / 2e9
    window = f"{options.trace}#{middle:.6f}..{middle + (end - start) / 100e9:.6f}"
    (whole, _), (seconds, memory) = best_of(5, importing(options.trace), importing(window))
    show("a hundredth of the trace", seconds, f"{seconds / whole:.3f} x the import, {memory / 1e6:.0f} MB")


def bench_scaling(options):
    """The small trace is timed ten times over, since one short run can fall within a quiet spell."""
    small, large = (traces.tiled(options.copies * factor) for factor in (1, 10))

    def averaged(job):
        return lambda: [sum(column) / 10 for column in zip(*[job() for _ in range(10)])]

    for label, job in ("wc -l", lambda path: running("wc", "-l", path)), ("import", importing):
        (seconds, memory), (more_seconds, more_memory) = best_of(3, averaged(job(small)), job(large))
        ratios = (
            f"{more_seconds / seconds:.1f} x the time of a tenth, {more_memory / memory:.1f} x the memory"
        )
        show(f"{label} of {large.stat().st_size / 1e9:.1f} GB", more_seconds, ratios)


def bench_extremes(_):
    for name, (count, _) in traces.EXTREMES.items():
        quarter, whole = (best_of(3, importing(traces.extreme(name, n)))[0][0] for n in (count // 4, count))
        show(
            f"{count:,} {name}",
            whole,
            f"{whole / quarter:.1f} x a quarter of them (linear: 4, quadratic: 16)",
        )


def bench_disorder(_):
    source = traces.tiled(traces.FEW_COPIES)
    for name in traces.DISORDERS:
        (ordered, _), (seconds, _) = best_of(5, importing(source), importing(traces.disordered(source, name)))
        show(name, seconds, f"{seconds / ordered:.2f} x the sorted file")


def bench_compressed(_):
    source = traces.tiled(traces.FEW_COPIES)
    for program in "zstd", "gzip":
        path = traces.compressed(source, program)
        jobs = running(program, "-dc", path), importing(source), importing(path)
        (unpacking, _), (plain, _), (seconds, _) = best_of(5, *jobs)
        show(
            f"import of {program}",
            seconds,
            f"{seconds / max(unpacking, plain):.2f} x the slower of {program} -d ({unpacking * 1000:.0f} ms)"
            f" and the plain import ({plain * 1000:.0f} ms)",
        )


def bench_perfetto(options):
    path = tiled_perfetto(28)
    jobs = running("wc", "-l", options.trace), importing(options.trace), importing(path)
    (counting, _), (text, _), (seconds, memory) = best_of(7, *jobs)
    ratios = f"{seconds / counting:.1f} x wc -l of the text, {seconds / text:.2f} x its import"
    show(f"import, {CORES}", seconds, f"{ratios}, {memory / 1e9:.2f} GB")
    serial_share(path)


def against_tool(tool, theirs, sql):
    (seconds, _), (ours, memory), (alone, _) = best_of(3, theirs, in_shell(sql), in_shell(sql, 1))
    show(tool, seconds)
    show(f"import, {CORES}", ours, f"{ours / seconds:.3f} x {tool}, {memory / 1e6:.0f} MB")
    show("import, 1 thread", alone, f"{alone / ours:.1f} x that")


def bench_dat(options):
    report = running("trace-cmd", "report", options.dat)
    against_tool("trace-cmd report", report, f"SELECT ftrace_open({quoted(options.dat)})")


def bench_profile(_):
    for label, compiling, recording, period in [
        ("frame pointers", FRAME_POINTERS, "fp", 20_000),
        ("DWARF", (), "dwarf", 500_000),
    ]:
        folder = traces.FOLDER / f"profile-{recording}"
        path = folder / "perf.data"
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            compile_program(folder, *compiling)
            record(folder, "--call-graph", recording, rounds=300, period=period)
        report = running("perf", "report", "--stdio", "-i", path)
        profile = in_shell(f"SELECT * FROM profile_by_function({quoted(path)})")
        (theirs, _), (ours, memory) = best_of(3, report, profile)
        ratios = f"{ours / theirs:.2f} x perf report --stdio, {memory / 1e6:.0f} MB"
        show(f"profile of {path.stat().st_size / 1e6:.0f} MB, {label}", ours, ratios)


def bench_perf(_):
    path, symbols = tiled_perf(20), traces.FOLDER / "kallsyms"
    symbols.write_bytes(subprocess.check_output(["zstd", "-dc", KALLSYMS]))
    script = running("perf", "script", "-f", "-i", path, "--kallsyms", symbols)
    against_tool(
        "perf script", script, f"SELECT ftrace_symbols({quoted(symbols)}); SELECT ftrace_open({quoted(path)})"
    )
