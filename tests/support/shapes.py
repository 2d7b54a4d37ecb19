"""Invents traces whose shape makes a careless report quadratic. Each is a frame's events, many times over."""

from support.generate import line, switch

APP, HELPER = 20, 21


def mark(text):
    return [(APP, f"tracing_mark_write: {text}")]


def hand_over(sleeper, woken):
    waking = f"sched_waking: comm=task pid={woken} prio=120 target_cpu=000"
    return [(sleeper, waking)] * bool(woken) + [(sleeper, switch(sleeper, "S" if sleeper else "R", woken))]


def stalls(number):
    fence = f"driver=gpu timeline=ring context=3 seqno={number + 1}"
    return [
        (APP, "mm_vmscan_direct_reclaim_begin: order=0 gfp_flags=GFP_USER"),
        (APP, "mm_vmscan_lru_shrink_inactive: nid=0 nr_scanned=9 nr_reclaimed=4 priority=12"),
        (APP, "mm_vmscan_direct_reclaim_end: nr_reclaimed=4"),
        *((APP, f"dma_fence_{stage}: {fence}") for stage in ("emit", "wait_start", "signaled", "wait_end")),
    ]


def on_cpu(events):
    return hand_over(0, APP) + events + hand_over(APP, 0)


def frame(inside):
    return mark(f"B|{APP}|frame") + inside + mark("E")


# Each is (the microseconds between events, the events of frame `n`).
SHAPES = {
    "frames never ended": (2, lambda n: on_cpu(mark(f"B|{APP}|frame") + stalls(n))),
    "the same, without sched": (2, lambda n: mark(f"B|{APP}|frame") + stalls(n)),
    "one slice around all": (2, lambda n: mark(f"B|{APP}|main") * (n == 0) + on_cpu(frame(stalls(n)))),
    "one timestamp for all": (
        0,
        lambda n: frame(hand_over(APP, HELPER) + hand_over(HELPER, APP) + stalls(n)),
    ),
    "a thread for each frame": (2, lambda n: hand_over(APP, 100 + n) + hand_over(100 + n, APP) + frame([])),
}


def shaped_trace(shape, frames):
    step, events_of = SHAPES[shape]
    events = (event for number in range(frames) for event in events_of(number))
    return "".join(line(tid, 0, 5_000_000 + step * i, event) for i, (tid, event) in enumerate(events))
