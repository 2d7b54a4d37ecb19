#include "parsers/formats/text/captures.h"

#include "parsers/formats/format.h"

#include <stdio.h>
#include <stdlib.h>

struct capture {
    int64_t first, last;
    bool header_was_kept;
};

/* The time that one capture covers on one CPU. */
struct cpu_stretch {
    int64_t first, last;
    unsigned cpu;
};

static void add_header(struct captures *captures, struct event *header)
{
    captures->first_of_capture = captures->stretches.count;
    captures->header_was_kept = captures->all.count && header->ts >= captures->latest;
    if (!captures->header_was_kept)
        header->kind = RECORD_DROPPED_HEADER;
}

static bool widen_capture(struct captures *captures, int64_t ts)
{
    bool is_new = captures->first_of_capture == captures->stretches.count;
    if (is_new && !VEC_PUSH(&captures->all, (struct capture){ts, ts, captures->header_was_kept}))
        return false;
    struct capture *capture = &captures->all.items[captures->all.count - 1];
    capture->first = ts < capture->first ? ts : capture->first;
    capture->last = ts > capture->last ? ts : capture->last;
    captures->latest = ts > captures->latest ? ts : captures->latest;
    return true;
}

static bool add_record(struct captures *captures, struct event *record)
{
    if (record->kind == RECORD_NEW_CAPTURE)
        add_header(captures, record);
    if (record->kind != RECORD_EVENT)
        return true;
    unsigned cpu = record->cpu == NO_CPU ? CPU_LIMIT : record->cpu;
    if (!widen_capture(captures, record->ts) || !VEC_EXTEND(&captures->latest_by_cpu, (size_t)cpu + 1))
        return false;
    uint32_t *latest = &captures->latest_by_cpu.items[cpu];
    if (*latest <= captures->first_of_capture) {
        if (!VEC_PUSH(&captures->stretches, (struct cpu_stretch){record->ts, record->ts, cpu}))
            return false;
        *latest = (uint32_t)captures->stretches.count;
    }
    struct cpu_stretch *stretch = &captures->stretches.items[*latest - 1];
    stretch->first = record->ts < stretch->first ? record->ts : stretch->first;
    stretch->last = record->ts > stretch->last ? record->ts : stretch->last;
    return true;
}

bool captures_add(struct captures *captures, struct batch *batch, bool only_events)
{
    /* No capture starts or ends inside such a batch, so a few of its events tell enough. */
    enum { SAMPLED = 32 };
    size_t count = batch->events.count;
    for (size_t i = 0; i < (only_events && count > SAMPLED ? SAMPLED : count); i++) {
        if (!add_record(captures, &batch->events.items[i]))
            return false;
    }
    return !only_events || !count || add_record(captures, &batch->events.items[count - 1]);
}

static int compare_stretches(const void *left, const void *right)
{
    const struct cpu_stretch *a = left, *b = right;
    if (a->cpu != b->cpu)
        return a->cpu < b->cpu ? -1 : 1;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return (a->last > b->last) - (a->last < b->last);
}

static bool report_overlap(struct captures *captures, struct batch *ending)
{
    struct cpu_stretch *stretches = captures->stretches.items;
    qsort(stretches, captures->stretches.count, sizeof *stretches, compare_stretches);
    for (size_t i = 1; i < captures->stretches.count && stretches[i].cpu < CPU_LIMIT; i++) {
        if (stretches[i].cpu != stretches[i - 1].cpu || stretches[i].first >= stretches[i - 1].last)
            continue;
        char message[160];
        snprintf(message, sizeof message,
                 "two captures cover CPU %u at the same time, so their events are mixed; put each in a file "
                 "of its own",
                 stretches[i].cpu);
        return batch_add_problem(ending, AFTER_ALL_EVENTS, PROBLEM_MIXED_TRACES, message);
    }
    return true;
}

static int compare_captures(const void *left, const void *right)
{
    const struct capture *a = left, *b = right;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return (int)b->header_was_kept - (int)a->header_was_kept;
}

bool captures_finish(struct captures *captures, struct batch *ending)
{
    if (captures->all.count < 2)
        return true;
    struct capture *all = captures->all.items;
    qsort(all, captures->all.count, sizeof *all, compare_captures);
    int64_t last = all[0].last;
    for (size_t i = 1; i < captures->all.count; i++) {
        if (all[i].first > last && !all[i].header_was_kept &&
            !batch_add(ending, RECORD_NEW_CAPTURE, all[i].first - 1, NO_CPU))
            return false;
        last = all[i].last > last ? all[i].last : last;
    }
    return report_overlap(captures, ending);
}

void captures_free(struct captures *captures)
{
    VEC_FREE(&captures->all);
    VEC_FREE(&captures->stretches);
    VEC_FREE(&captures->latest_by_cpu);
}
