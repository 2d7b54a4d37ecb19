"""Invents traces: a small machine that switches, wakes, nests and overlaps work at random."""

import random

NAMES = ["app", "Tile Pool", "kworker/0:1", "a-1 [000] b", "x pid=3", "db:é", "42", "#hash"]
MARKER_NAMES = ["frame", "draw", "a|b", 'say "hi"\\', "7", "7.0", "Frame", "tab\there"]


def line(tid, cpu, microseconds, event, comm="task", flags="....."):
    """One line as today's kernels print it."""
    seconds, fraction = divmod(microseconds, 1_000_000)
    return f"{comm:>16}-{tid:<7} [{cpu:03}] {flags} {seconds:5}.{fraction:06}: {event}\n"


def instants(count, name="x"):
    return "".join(line(1, 0, 1 + i, f"tracing_mark_write: I|1|{name}") for i in range(count))


def switch(prev, state, following, prev_name="task", next_name="task"):
    return (
        f"sched_switch: prev_comm={prev_name} prev_pid={prev} prev_prio=120 prev_state={state}"
        f" ==> next_comm={next_name} next_pid={following} next_prio=120"
    )


def random_event(rng, tid, cpu, cpus, threads):
    other, small, name = rng.randrange(1, threads + 1), rng.randrange(4), rng.choice(MARKER_NAMES)
    fence = f"driver=gpu timeline=ring{small % 2} context={small % 2} seqno={rng.randrange(6)}"
    stage = rng.choice(["init", "emit", "enable_signal", "signaled", "destroy", "wait_start", "wait_end"])
    return rng.choice(
        [
            f"sched_waking: comm={NAMES[other % len(NAMES)]} pid={other} prio=120 target_cpu=000",
            f"sched_wakeup: comm={NAMES[other % len(NAMES)]} pid={other} prio=120 target_cpu=000",
            f"sched_blocked_reason: pid={other} iowait={small % 2} caller=wait_{small}+0x10/0x80",
            f"tracing_mark_write: B|{1 + tid % 3}|{name}",
            f"tracing_mark_write: B|{1 + tid % 3}|{name}",
            "tracing_mark_write: E",
            "tracing_mark_write: E",
            f"tracing_mark_write: {rng.choice('SF')}|1|{name}|{small}",
            f"tracing_mark_write: {rng.choice('GH')}|1|lane|{name}|{small}",
            f"tracing_mark_write: C|{1 + tid % 3}|{name}|{rng.choice([small, small + 0.5])}",
            f"tracing_mark_write: {rng.choice(['I|1', 'N|1|lane'])}|{name}",
            f"mm_vmscan_direct_reclaim_begin: order={small} gfp_flags=GFP_KERNEL",
            f"mm_vmscan_direct_reclaim_end: nr_reclaimed={small}",
            f"dma_fence_{stage}: {fence}",
            f"cpu_idle: state={rng.choice([1, 4294967295])} cpu_id={cpu}",
            f"cpu_frequency: state={small * 1000} cpu_id={rng.randrange(cpus)}",
            f"softirq_{rng.choice(['entry', 'exit'])}: vec={small % 2} [action=SOFT{small % 2}]",
            rng.choice(
                [f"irq_handler_entry: irq={small} name=nic", f"irq_handler_exit: irq={small} ret=handled"]
            ),
            f"block_rq_issue: 8,0 WS 4096 () {small * 8} + 8 [task]",
            f"block_rq_complete: 8,0 WS () {small * 8} + 8 [0]",
            rng.choice(["sys_enter: NR 1 (0)", "sys_exit: NR 1 = 0", "sys_ioctl(fd: 3)", "sys_ioctl -> 0x0"]),
            rng.choice(
                ["funcgraph_entry: | f() {", "funcgraph_entry: 0.500 us | g();", "funcgraph_exit: | }"]
            ),
            f"own_event: level={small} label={name}",
        ]
    )


def random_trace(seed, events=1500, cpus=3, threads=9, damage=0.0):
    """With `damage`, that share of the lines is lost, swapped, preceded by a loss notice or reborn."""
    rng = random.Random(seed)
    running, now, lines = [0] * cpus, 1_000_000, ["# tracer: nop\n"]
    lines.append(line(1, 0, now, "tracing_mark_write: trace_event_clock_sync: parent_ts=0.25"))
    for _ in range(events):
        now += rng.choice([0, 1, 1, 7, 300])
        cpu = rng.randrange(cpus)
        tid, name = running[cpu], NAMES[running[cpu] % len(NAMES)]
        if rng.random() < 0.3:
            following = rng.choice([0] + [t for t in range(1, threads + 1) if t not in running])
            state = rng.choice(["S", "S", "R", "R+", "D", "I"] + ["X"] * (damage > 0)) if tid else "R"
            event = switch(tid, state, following, name, NAMES[following % len(NAMES)])
            running[cpu] = following
        else:
            event = random_event(rng, tid, cpu, cpus, threads)
        lines.append(line(tid, cpu, now, event, name, rng.choice([".....", ".....", "d.h1.", "..s1."])))
        if rng.random() < damage:
            harm = rng.choice(["drop", "swap", "lose", "birth"])
            if harm == "drop":
                lines.pop()
            elif harm == "swap":
                lines[-2:] = lines[-1], lines[-2]
            elif harm == "lose":
                lines.insert(-1, f"CPU:{cpu} [LOST 5 EVENTS]\n")
            else:
                born = f"pid={rng.randrange(1, threads + 1)} comm=new clone_flags={rng.choice([0, 10000])}"
                lines.append(line(tid, cpu, now, f"task_newtask: {born} oom_score_adj=0", name))
    return "".join(lines)
