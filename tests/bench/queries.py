"""The queries that the benchmark times. :t is a moment in the middle of the trace, and :utid a busy thread."""

OVERLAP = "b.ts < a.end_ts AND b.end_ts > a.ts"

EVERYDAY = {
    "CPU time by thread": "SELECT utid, sum(dur) FROM cpu_slices GROUP BY utid",
    "CPU time by CPU": "SELECT cpu, sum(dur) FROM cpu_slices GROUP BY cpu",
    "slice totals by name": "SELECT name, count(*), max(dur) FROM thread_slices GROUP BY name",
    "one thread's states": "SELECT state, sum(dur) FROM thread_states WHERE utid = :utid GROUP BY state",
    "the 10 slowest frames": "SELECT ts, dur FROM thread_slices WHERE name = 'frame' ORDER BY dur DESC LIMIT 10",
    "what ran in one second": "SELECT thread_name, sum(dur) FROM cpu_slices"
    " WHERE ts BETWEEN :t AND :t + 1000000000 GROUP BY thread_name",
    "runnable for over 20 ms": "SELECT count(*), sum(dur) FROM thread_states"
    " WHERE state = 'Runnable' AND dur > 20000000",
    "idle residency": "SELECT cpu, sum(dur) FROM counters WHERE name = 'cpu_idle' AND value >= 0 GROUP BY cpu",
    "reclaim by parent slice": "SELECT p.name, sum(s.dur) FROM thread_slices s"
    " JOIN thread_slices p ON p.id = s.parent_id WHERE s.name = 'direct reclaim' GROUP BY p.name",
    "states during reclaim": "SELECT b.state, count(*) FROM thread_slices a JOIN thread_states b"
    f" ON b.utid = a.utid AND {OVERLAP} WHERE a.name = 'direct reclaim' GROUP BY b.state",
}

# What a plain copy gets: every column that those queries search, group or sort by.
INDEXES = {
    "cpu_slices": ["id", "ts", "utid, ts", "cpu, ts"],
    "thread_slices": ["id", "ts", "utid, ts", "name, ts", "category, ts", "parent_id"],
    "thread_states": ["id", "ts", "utid, ts", "state, ts"],
    "counters": ["id", "ts", "name, cpu, ts"],
}

INTERVAL_JOINS = {
    "markers x their thread's states": "SELECT count(*), sum(b.dur) FROM thread_slices a JOIN thread_states b"
    f" ON b.utid = a.utid AND {OVERLAP} WHERE a.category = 'marker'",
    "interrupts x CPU slices, by CPU": "SELECT count(*), sum(b.dur) FROM irq_slices a JOIN cpu_slices b"
    f" ON b.cpu = a.cpu AND {OVERLAP}",
    "reclaim x markers, by time alone": f"SELECT count(*), sum(b.dur) FROM thread_slices a JOIN thread_slices b"
    f" ON {OVERLAP} WHERE a.name = 'direct reclaim' AND b.category = 'marker'",
}

EVENTS = {
    "every payload": "SELECT count(payload) FROM events",
    "by a rare name": "SELECT count(payload) FROM events WHERE name = 'mm_vmscan_direct_reclaim_begin'",
    "in one second": "SELECT count(payload) FROM events WHERE ts BETWEEN :t AND :t + 1000000000",
    "joined to fence waits": "SELECT count(e.payload) FROM thread_slices s JOIN events e"
    " ON e.utid = s.utid AND e.ts BETWEEN s.ts AND s.end_ts WHERE s.category = 'fence_wait'",
}

TRACEPOINTS = {
    "a filtered count": "SELECT count(*) FROM sched_switch WHERE prev_state = 'D'",
    "the same through args": "SELECT count(*) FROM events WHERE name = 'sched_switch' AND args ->> 'prev_state' = 'D'",
    "the first second": "SELECT count(next_comm) FROM sched_switch"
    " WHERE ts < (SELECT value + 1000000000 FROM trace_info WHERE name = 'start_ts')",
    "a rare event": "SELECT sum(nr_reclaimed) FROM mm_vmscan_direct_reclaim_end",
    "spans from waking to running": "SELECT max(dur) FROM event_spans('sched_waking', 'sched_switch', 'pid = next_pid')",
    "every event's fields": "SELECT count(*) FROM event_fields",
}
