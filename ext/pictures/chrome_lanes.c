#include "ext/pictures/chrome_lanes.h"

enum { PERFETTO_MAX_DEPTH = 512 };

/* Perfetto's rule: a slice excludes its end, but instants at one time lie inside each other. */
static bool is_over(const struct timeline_slice *earlier, const struct timeline_slice *next)
{
    bool both_instants = earlier->ts == earlier->end && next->ts == next->end;
    return earlier->end < next->ts || (earlier->end == next->ts && !both_instants);
}

/* The extra lanes are a binary heap of their latest slices, with the first to end on top. */
static void heap_replace_top(struct timeline_slice **heap, size_t count, struct timeline_slice *slice)
{
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && heap[child + 1]->end < heap[child]->end)
            child++;
        if (slice->end <= heap[child]->end)
            break;
        heap[at] = heap[child];
    }
    heap[at] = slice;
}

static void heap_raise_last(struct timeline_slice **heap, size_t count)
{
    size_t at = count - 1;
    struct timeline_slice *slice = heap[at];
    for (; at && heap[(at - 1) / 2]->end > slice->end; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = slice;
}

size_t chrome_assign_lanes(const struct timeline_track *track, struct job *job)
{
    const struct timeline_slice *open[PERFETTO_MAX_DEPTH];
    size_t depth = 0;
    VEC(struct timeline_slice *) extra = {0};
    bool complete = true;
    for (size_t i = 0; complete && i < track->count && job_continues_at(job, i); i++) {
        struct timeline_slice *slice = &track->slices[i];
        while (depth && is_over(open[depth - 1], slice))
            depth--;
        if (!depth || (depth < PERFETTO_MAX_DEPTH && slice->end <= open[depth - 1]->end)) {
            slice->lane = 0;
            open[depth++] = slice;
        } else if (extra.count && is_over(extra.items[0], slice)) {
            slice->lane = extra.items[0]->lane;
            heap_replace_top(extra.items, extra.count, slice);
        } else if (VEC_PUSH(&extra, slice)) {
            slice->lane = (uint32_t)extra.count;
            heap_raise_last(extra.items, extra.count);
        } else {
            complete = job_no_memory(job);
        }
    }
    size_t lanes = job->status == JOB_OK ? 1 + extra.count : 0;
    VEC_FREE(&extra);
    return lanes;
}
