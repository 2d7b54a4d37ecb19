#include "parsers/model/trace.h"

#include <stdlib.h>

static struct slice *add_row(struct trace *trace, struct slice row)
{
    struct slices *slices = &trace->slices;
    struct slice *slice =
        row_order_note(&slices->order, slices->rows.count, row.time.ts) ? VEC_ADD(&slices->rows) : NULL;
    slice = trace_check(trace, slice) ? slice : &slices->stand_in;
    *slice = row;
    return slice;
}

static bool kind_is_open(const struct thread *thread, uint8_t number)
{
    return thread->open_kinds[number / 64] >> number % 64 & 1;
}

static void set_kind_open(struct thread *thread, uint8_t number, bool open)
{
    uint64_t *word = &thread->open_kinds[number / 64], bit = UINT64_C(1) << number % 64;
    *word = open ? *word | bit : *word & ~bit;
}

/* A slice never ends before its children, nor before it began. */
static struct slice *pop(struct trace *trace, struct thread *thread, int64_t ts, bool unfinished)
{
    struct slice *slice = ROW(trace->slices.rows, thread->innermost);
    slice->time.end = thread->settled_ts = later_of(ts, thread->settled_ts);
    slice->unfinished = unfinished;
    thread->innermost = slice->parent;
    if (slice->outermost_of_kind)
        set_kind_open(thread, slice->kind, false);
    return slice;
}

static struct slice *pop_through(struct trace *trace, struct thread *thread, uint8_t kind, int64_t ts)
{
    while (ROW(trace->slices.rows, thread->innermost)->kind != kind)
        pop(trace, thread, ts, true);
    return pop(trace, thread, ts, false);
}

static void pop_all(struct trace *trace, struct thread *thread, int64_t ts)
{
    while (thread->innermost)
        pop(trace, thread, ts, true);
    thread->refused_begins = 0;
}

struct slice *slice_begin(struct trace *trace, struct thread *thread, const struct slice_kind *kind,
                          string_id name, int64_t ts)
{
    struct slices *slices = &trace->slices;
    uint8_t number = kind_number(trace, kind);
    if (kind->exclusive && kind_is_open(thread, number))
        pop_through(trace, thread, number, thread->settled_ts)->unfinished = true;

    const struct slice *parent = thread->innermost ? ROW(slices->rows, thread->innermost) : NULL;
    struct slice row = {
        .time = {parent ? later_of(ts, parent->time.ts) : ts, STILL_OPEN},
        .utid = thread->utid,
        .name = name,
        .parent = thread->innermost,
        .depth = parent ? parent->depth + 1 : 0,
        .cpu = thread->last_cpu,
        .kind = number,
        .outermost_of_kind = !kind_is_open(thread, number),
    };
    if (row.depth >= MAX_SLICE_DEPTH) {
        trace->exceeded_limit = "slices are nested more than 1,000,000 deep";
        thread->refused_begins++;
        slices->stand_in = row;
        return &slices->stand_in;
    }
    struct slice *slice = add_row(trace, row);
    if (slice == &slices->stand_in)
        return slice;
    thread->innermost = (row_id)slices->rows.count;
    slices->any_overlap |= row.time.ts < thread->settled_ts;
    set_kind_open(thread, number, true);
    thread->settled_ts = later_of(row.time.ts, thread->settled_ts);
    if (!thread->listed_as_open)
        thread->listed_as_open = trace_check(trace, VEC_PUSH(&slices->open_threads, thread));
    return slice;
}

struct slice *slice_end(struct trace *trace, struct thread *thread, const struct slice_kind *kind, int64_t ts)
{
    uint8_t number = kind_number(trace, kind);
    if (thread->refused_begins) {
        thread->refused_begins--;
        trace->slices.stand_in = (struct slice){.kind = number};
        return &trace->slices.stand_in;
    }
    return kind_is_open(thread, number) ? pop_through(trace, thread, number, ts) : NULL;
}

bool slice_is_open(struct trace *trace, const struct thread *thread, const struct slice_kind *kind)
{
    return kind_is_open(thread, kind_number(trace, kind));
}

struct slice *slice_innermost(struct trace *trace, const struct thread *thread, const struct slice_kind *kind)
{
    struct slice *slice = thread->innermost ? ROW(trace->slices.rows, thread->innermost) : NULL;
    return slice && trace->kinds.kinds[slice->kind] == kind ? slice : NULL;
}

row_id slice_id(const struct trace *trace, const struct slice *slice)
{
    return slice == &trace->slices.stand_in ? 0 : (row_id)(slice - trace->slices.rows.items) + 1;
}

struct slice *slice_if_open(struct trace *trace, row_id id)
{
    struct slice *slice = id ? ROW(trace->slices.rows, id) : NULL;
    return slice && slice->time.end == STILL_OPEN ? slice : NULL;
}

void slice_discard(struct trace *trace, struct thread *thread, row_id id)
{
    struct slice *slice = ROW(trace->slices.rows, id), *next_of_kind = NULL;
    row_id *link = &thread->innermost;
    while (*link != id) {
        struct slice *inner = ROW(trace->slices.rows, *link);
        next_of_kind = inner->kind == slice->kind ? inner : next_of_kind;
        link = &inner->parent;
    }
    *link = slice->parent;
    if (slice->outermost_of_kind && next_of_kind)
        next_of_kind->outermost_of_kind = true;
    else if (slice->outermost_of_kind)
        set_kind_open(thread, slice->kind, false);
    slice->time.end = slice->time.ts;
    slice->discarded = trace->slices.any_discarded = true;
}

void slice_may_have_ended(struct trace *trace, const struct thread *thread, row_id id)
{
    struct slices *slices = &trace->slices;
    struct slice *slice = slice_if_open(trace, id);
    struct lost_end lost = {thread->settled_ts, id, (row_id)slices->rows.count};
    if (slice && !slice->may_have_ended && thread->innermost == id)
        slice->may_have_ended = trace_check(trace, VEC_PUSH(&slices->lost_ends, lost));
}

struct slice *slice_return(struct trace *trace, struct thread *thread, row_id id, int64_t ts)
{
    /* Discarding walks over what stays open, so past this they are cut, which keeps the time linear. */
    enum { MAX_OUTLIVING = 64 };
    const struct slice *slice = slice_if_open(trace, id);
    if (slice && thread->innermost != id &&
        ROW(trace->slices.rows, thread->innermost)->depth - slice->depth <= MAX_OUTLIVING) {
        slice_discard(trace, thread, id);
    } else if (slice) {
        while (thread->innermost != id)
            pop(trace, thread, ts, true);
        return pop(trace, thread, ts, false);
    } else if (!id && thread->refused_begins) {
        thread->refused_begins--;
    }
    return NULL;
}

struct slice *slice_add_to_track(struct trace *trace, const struct slice_kind *kind, string_id track,
                                 string_id name, struct interval time, unsigned cpu)
{
    uint8_t number = kind_number(trace, kind);
    return add_row(trace,
                   (struct slice){.time = time, .name = name, .track = track, .cpu = cpu, .kind = number});
}

void slices_note_departure(struct trace *trace, const struct thread *thread)
{
    struct slices *slices = &trace->slices;
    const struct cpu *cpu = thread->running_on;
    int64_t ts = later_of(cpu->last_ts, thread->settled_ts);
    if (thread->innermost && trace_check(trace, VEC_EXTEND(&slices->departures, (size_t)cpu->number + 1)))
        slices->departures.items[cpu->number] =
            (struct departure){{ts, thread->innermost, (row_id)slices->rows.count}, cpu->last_ts};
}

/* A loss is told only at the CPU's next event. Its thread may have gone on elsewhere by then, and have closed
 * these slices with the ends of others, whose begins were lost. */
static void cut_at_departure(struct trace *trace, const struct cpu *cpu)
{
    struct slices *slices = &trace->slices;
    if (cpu->number >= slices->departures.count ||
        slices->departures.items[cpu->number].cpu_last_ts != cpu->last_ts)
        return;
    struct lost_end lost = slices->departures.items[cpu->number].innermost;
    for (; lost.id && !ROW(slices->rows, lost.id)->end_was_lost; lost.id = ROW(slices->rows, lost.id)->parent)
        ROW(slices->rows, lost.id)->end_was_lost = trace_check(trace, VEC_PUSH(&slices->lost_ends, lost));
}

void slices_gap(struct trace *trace, const struct cpu *cpu)
{
    struct slices *slices = &trace->slices;
    cut_at_departure(trace, cpu);
    size_t kept = 0;
    for (size_t i = 0; i < slices->open_threads.count; i++) {
        struct thread *thread = slices->open_threads.items[i];
        const struct cpu *last = thread->last_cpu == NO_CPU ? cpu : trace->cpus.items[thread->last_cpu];
        thread->listed_as_open = thread->innermost && last != cpu && last->task == thread;
        if (thread->listed_as_open)
            slices->open_threads.items[kept++] = thread; /* it is busy on a CPU that lost nothing */
        else
            pop_all(trace, thread, later_of(thread->last_ts, cpu->last_ts));
    }
    slices->open_threads.count = kept;
}

static bool cut_at_lost_ends(struct slices *slices)
{
    row_id *last_child = calloc(slices->rows.count + 1, sizeof *last_child); /* by id; 0 for no bound */
    if (!last_child)
        return false;
    for (const struct lost_end *lost = slices->lost_ends.items;
         lost < slices->lost_ends.items + slices->lost_ends.count; lost++) {
        struct slice *slice = ROW(slices->rows, lost->id);
        slice->unfinished |= slice->end_was_lost;
        if (slice->unfinished && !last_child[lost->id]) {
            slice->time.end = lost->ts;
            last_child[lost->id] = lost->row_count;
        }
    }
    for (row_id id = 1; id <= slices->rows.count; id++) {
        struct slice *slice = ROW(slices->rows, id);
        if (last_child[slice->parent] && id > last_child[slice->parent])
            slice->parent =
                ROW(slices->rows, slice->parent)->end_was_lost ? 0 : ROW(slices->rows, slice->parent)->parent;
        slice->depth = slice->parent ? ROW(slices->rows, slice->parent)->depth + 1 : 0;
    }
    free(last_child);
    return true;
}

static bool sort_rows(struct slices *slices, struct stack_column *stacks)
{
    uint32_t *moved_to = own_positions(slices->rows.count);
    bool ok = moved_to &&
              row_order_restore(&slices->order, slices->rows.items, sizeof(struct slice), moved_to) &&
              stack_column_reorder(stacks, moved_to, slices->rows.count);
    for (size_t i = 0; ok && i < slices->rows.count; i++) {
        struct slice *slice = &slices->rows.items[i];
        if (slice->parent)
            slice->parent = moved_to[slice->parent - 1] + 1;
    }
    free(moved_to);
    return ok;
}

static bool remove_discarded_rows(struct slices *slices, struct stack_column *stacks)
{
    /* A parent comes before its children. A discarded row's new id is that of its own parent. */
    row_id *new_ids = malloc(slices->rows.count * sizeof *new_ids);
    if (!new_ids)
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < slices->rows.count; i++) {
        struct slice slice = slices->rows.items[i];
        slice.parent = slice.parent && slice.parent <= i ? new_ids[slice.parent - 1] : 0;
        slice.depth = slice.parent ? ROW(slices->rows, slice.parent)->depth + 1 : 0;
        if (!slice.discarded) {
            stack_column_move(stacks, i, kept);
            slices->rows.items[kept++] = slice;
        }
        new_ids[i] = slice.discarded ? slice.parent : (row_id)kept;
    }
    slices->rows.count = kept;
    free(new_ids);
    return true;
}

void slices_finish(struct trace *trace)
{
    struct slices *slices = &trace->slices;
    for (size_t i = 0; i < slices->open_threads.count; i++)
        pop_all(trace, slices->open_threads.items[i], trace->now);
    if (slices->lost_ends.count && !trace_check(trace, cut_at_lost_ends(slices)))
        return;
    if (slices->order.late.count && !trace_check(trace, sort_rows(slices, &trace->stacks.of_slices)))
        return;
    if (slices->any_discarded)
        trace_check(trace, remove_discarded_rows(slices, &trace->stacks.of_slices));
}

void slices_free(struct slices *slices)
{
    VEC_FREE(&slices->rows);
    VEC_FREE(&slices->arg_values);
    VEC_FREE(&slices->order.late);
    VEC_FREE(&slices->open_threads);
    VEC_FREE(&slices->lost_ends);
    VEC_FREE(&slices->departures);
}
