/* Each CPU has its own buffer, and a busy one overwrites its oldest events sooner than the others. Many files
 * do not say so, and an idle CPU is silent too, so a late start has to be judged. */
#include "parsers/base/bisect.h"
#include "parsers/model/trace.h"

/* A recorder may take this long to start on all CPUs. */
enum { SHORTEST_LATE_START = 50000000 };

/* An idle start must be this many times longer than any later silence, and so must the CPU's events last. */
enum { FAR_LONGER = 10 };

bool cpu_missed_work(const struct trace *trace, const struct cpu *cpu)
{
    return cpu->worked_unseen && !cpu->gaps.count && trace->now - trace->of_events.ts >= SHORTEST_LATE_START;
}

/* The first thread to run on a CPU that comes online is one that the kernel keeps for that. */
static bool came_online(const struct trace *trace, const struct cpu *cpu)
{
    enum { MOST_SWITCHES_MEANWHILE = 1000 };
    const struct cpu_slice *slices = trace->sched.cpu_slices.items;
    size_t count = trace->sched.cpu_slices.count;
    size_t first = BISECT(i, 0, count, slices[i].time.ts < cpu->first_ts);
    for (size_t i = first; i < count && i - first < MOST_SWITCHES_MEANWHILE; i++) {
        struct span name = strings_text(&trace->strings, slices[i].comm);
        if (slices[i].cpu == cpu->number)
            return span_starts_with(name, SPAN("cpuhp/")) || span_starts_with(name, SPAN("migration/"));
    }
    return false;
}

static bool was_oddly_silent(const struct trace *trace, const struct cpu *cpu)
{
    int64_t silence = cpu->first_ts - trace->of_events.ts;
    int64_t longest_later = later_of(cpu->longest_silence, trace->of_events.end - cpu->last_ts);
    return !trace->has_several_captures && silence >= SHORTEST_LATE_START &&
           silence / FAR_LONGER > longest_later &&
           (cpu->last_ts - cpu->first_ts) / FAR_LONGER > longest_later && !came_online(trace, cpu);
}

void find_late_cpus(struct trace *trace)
{
    trace->complete_ts = trace->start_ts;
    for (size_t i = 0; i < trace->cpus.count; i++) {
        const struct cpu *cpu = trace->cpus.items[i];
        if (!cpu || cpu->first_ts == NO_TIME)
            continue;
        bool is_probable = cpu->worked_unseen || (!cpu->lost_its_start && was_oddly_silent(trace, cpu));
        if (is_probable)
            problem_add(trace, PROBLEM_LOST_EVENTS, (struct problem_site){0},
                        "CPU %u probably lost its oldest events: it has none in the first %lld ms, %s",
                        cpu->number, (long long)(cpu->first_ts - trace->of_events.ts) / 1000000,
                        cpu->worked_unseen ? "though other CPUs show it at work"
                                           : "and no such silence after");
        if (is_probable || cpu->lost_its_start)
            trace->complete_ts = later_of(trace->complete_ts, cpu->first_ts);
    }
}
