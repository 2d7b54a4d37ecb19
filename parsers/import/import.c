/* Fills a trace from a file, whose blocks are merged into time order on the way.
 *
 * A record that is too late for the merge cannot be applied, since the model only moves forward. The pass
 * then goes on just to find all such stragglers, and a second one puts them in their places. */
#include "parsers/events/dispatch.h"
#include "parsers/events/family.h"
#include "parsers/events/stack_owners.h"
#include "parsers/import/process_dump.h"
#include "parsers/import/trace_file.h"
#include "parsers/order/clipping.h"
#include "parsers/order/stragglers.h"

/* Text does not tell how early its later lines are, so its latest records are held back in case. Holding many
 * costs time, as they leave the processor's cache; so that is done once a line has come more than a few
 * places late. */
enum { HELD_IN_ORDER = 512, HELD_OUT_OF_ORDER = 1 << 16, MOST_HELD_BLOCKS = 64, FEW_PLACES = 64 };

struct import {
    struct trace_file *file;
    struct stragglers *stragglers;
    bool second_pass, expects_stack_entries;

    struct trace *trace;
    struct dispatch *dispatch;
    struct pass pass;
    struct merge merge;
    struct window_end window_end;
    size_t held;
    int64_t previous_ts; /* of the last event read */
    int64_t recent_ts;   /* of the record FEW_PLACES before the end of the last block */
    uint64_t events_read;
    struct event_counts counts[PIPELINE_MAX_THREADS];
    struct block_summary summaries[PIPELINE_SLOTS];
};

/* The time of the first event from `record` on, in steps of `step`. There must be one. */
static int64_t nearest_event_ts(const struct timed_record *record, ptrdiff_t step)
{
    while (record->record->kind != RECORD_EVENT)
        record += step;
    return record->ts;
}

static bool summarise(void *context, struct pass_step *step, struct reader *reader, struct job *job)
{
    struct import *import = context;
    const struct loaded_block *loaded = step->loaded;
    struct event_counts *counts = &import->counts[loaded->thread];
    if (!VEC_EXTEND(counts, schemas_count(reader->file->schemas)))
        return job_no_memory(job);
    size_t records = loaded->batch.events.count;
    struct block_summary summary = {.events = (uint32_t)records, .earliest = INT64_MAX, .latest = -1};
    struct event_count *by_schema = counts->items;
    bool seen[SCHEMA_SET_BITS] = {0};
    const struct event *first = loaded->batch.events.items;
    for (size_t i = 0; i < records; i++) {
        const struct event *event = &first[i];
        if (UNLIKELY(event->kind != RECORD_EVENT)) {
            summary.events--;
            continue;
        }
        uint32_t id = event->schema->id;
        seen[id % SCHEMA_SET_BITS] = true;
        event_count_add(&by_schema[id], (struct event_count){1, traits_of(event)});
    }
    summary.schemas = schema_set_of(seen);
    if (summary.events) {
        summary.earliest = nearest_event_ts(loaded->by_time.items, 1);
        summary.latest = nearest_event_ts(loaded->by_time.items + records - 1, -1);
    }
    import->summaries[step - import->pass.steps] = summary;
    return true;
}

/* Where blocks are merged, a block's ids are known once it has given its last event. */
static bool keep_summary(struct import *import, const struct pass_step *step)
{
    struct block_summary summary = import->summaries[step - import->pass.steps];
    bool merged = lists_its_blocks(import->pass.file);
    summary.block = step->loaded->block;
    summary.first_id = (merged ? import->trace->event_count : import->events_read) + 1;
    summary.last_id = import->events_read += summary.events;
    return VEC_PUSH(&import->file->summaries, summary);
}

static void recycle_spent(struct import *import)
{
    struct summaries *summaries = &import->file->summaries;
    for (const struct loaded_block *spent = import->merge.spent; spent; spent = spent->next) {
        if (lists_its_blocks(import->pass.file) && spent->position < summaries->count)
            summaries->items[spent->position].last_id = import->trace->event_count;
    }
    pass_recycle(&import->pass, &import->merge.spent);
}

static void report_disorder(struct import *import, const struct event *event)
{
    problem_add(import->trace, PROBLEM_OUT_OF_ORDER, site_of(event),
                "it is earlier than the event before it, and was sorted into place");
}

/* In a format whose order is the file's, each step back in time is worth a warning. */
static void check_order(struct import *import, const struct pass_step *step)
{
    const struct block_summary *summary = &import->summaries[step - import->pass.steps];
    const struct batch *batch = &step->loaded->batch;
    const struct event *records = batch->events.items;
    size_t count = batch->events.count;
    bool in_order = step->loaded->was_in_order && summary->earliest >= import->previous_ts;
    if (in_order && summary->events)
        import->previous_ts = summary->latest;
    for (size_t i = 0; !in_order && i < count; i++) {
        if (records[i].kind != RECORD_EVENT)
            continue;
        if (records[i].ts < import->previous_ts) {
            report_disorder(import, &records[i]);
            if (records[i].ts < (i < FEW_PLACES ? import->recent_ts : records[i - FEW_PLACES].ts))
                import->held = HELD_OUT_OF_ORDER;
        }
        import->previous_ts = records[i].ts;
    }
    if (count >= FEW_PLACES)
        import->recent_ts = records[count - FEW_PLACES].ts;
}

static void apply(struct import *import, const struct event *const *records, size_t count)
{
    int64_t end = import->pass.file->window.to;
    size_t inside = count;
    while (end < TIME_LIMIT && inside && records[inside - 1]->ts >= end)
        inside--;
    dispatch_records(import->dispatch, records, inside);
    for (size_t i = inside; i < count; i++)
        dispatch_records(import->dispatch, records + i, counts_after_window(&import->window_end, records[i]));
}

static bool take_late(struct import *import, const struct event *record)
{
    bool has_place = record->kind != RECORD_PROBLEM && record->kind < RECORD_PRIVATE &&
                     record->ts != AT_ONCE && !(record->kind == RECORD_DATA && record->untimed);
    if (!has_place)
        apply(import, &record, 1);
    else if (!import->second_pass)
        return stragglers_add(import->stragglers, record);
    else if (record->kind == RECORD_EVENT && lists_its_blocks(import->pass.file))
        report_disorder(import, record);
    return true;
}

static bool apply_stragglers_before(struct import *import, struct record_key key, struct job *job)
{
    while (stragglers_precede(import->stragglers, key)) {
        const struct event *record = stragglers_take(import->stragglers, job);
        if (!record)
            return false;
        apply(import, &record, 1);
    }
    return true;
}

static bool apply_run(struct import *import, size_t count, struct job *job)
{
    const struct event *const *run = import->merge.run;
    if (import->stragglers->all.count && !import->second_pass)
        return true;
    for (; count && stragglers_precede(import->stragglers, key_of(run[count - 1])); run++, count--) {
        if (!apply_stragglers_before(import, key_of(*run), job))
            return false;
        apply(import, run, 1);
    }
    apply(import, run, count);
    return true;
}

static size_t take_run(struct import *import, const struct pass_step *step)
{
    struct merge *merge = &import->merge;
    if (lists_its_blocks(import->pass.file) || step->is_ending)
        return merge_take(merge, step->limit, MERGE_RUN);
    size_t held = merge->heap.count > MOST_HELD_BLOCKS ? 0 : import->held;
    return merge_take(merge, AFTER_ALL_RECORDS, merge->records > held ? merge->records - held : 0);
}

/* Few traces have stack entries, so a pass expects none until it meets one, and then has to start again. */
static bool missed_stack_entries(const struct import *import)
{
    return !import->expects_stack_entries && may_have_stack_entries(import->file->schemas);
}

static bool receive(void *context, struct pass_step *step, struct job *job)
{
    struct import *import = context;
    struct loaded_block *loaded = step->loaded;
    if ((step->is_enough = missed_stack_entries(import)))
        return true;
    if (!step->is_ending && !keep_summary(import, step))
        return job_no_memory(job);
    if (!step->is_ending && !lists_its_blocks(import->pass.file))
        check_order(import, step);
    size_t late = merge_count_late(&import->merge, loaded);
    for (size_t i = 0; i < late; i++) {
        if (!take_late(import, loaded->by_time.items[i].record))
            return job_no_memory(job);
    }
    step->loaded = NULL;
    bool ok = merge_add(&import->merge, loaded, late, job);
    for (size_t count; ok && (count = take_run(import, step));)
        ok = apply_run(import, count, job);
    recycle_spent(import);
    return ok && (!import->trace->out_of_memory || job_no_memory(job));
}

static uint32_t cpus_seen(const struct trace *trace)
{
    size_t count = trace->cpus.count;
    while (count && !(trace->cpus.items[count - 1] &&
                      (trace->cpus.items[count - 1]->task || trace->cpus.items[count - 1]->gaps.count)))
        count--;
    return (uint32_t)count;
}

static bool add_up_counts(struct import *import)
{
    struct event_counts *total = &import->file->counts;
    for (const struct event_counts *own = import->counts; own < import->counts + PIPELINE_MAX_THREADS;
         own++) {
        if (!VEC_EXTEND(total, own->count))
            return false;
        for (size_t id = 0; id < own->count; id++)
            event_count_add(&total->items[id], own->items[id]);
    }
    size_t names = 0;
    for (size_t id = 0; id < total->count; id++)
        names += total->items[id].events != 0;
    if (names > MAX_EVENT_TABLES)
        problem_add(import->trace, PROBLEM_LIMIT_EXCEEDED, (struct problem_site){0},
                    "there are %zu event names, and only the commonest %d are tables; the module tracepoint "
                    "reaches the others",
                    names, MAX_EVENT_TABLES);
    return true;
}

static bool finish(struct import *import, struct job *job)
{
    struct trace_file *file = import->file;
    struct file_facts *facts = &file->content->facts;
    struct trace *trace = import->trace;
    if (!apply_stragglers_before(import, AFTER_ALL_RECORDS, job))
        return false;
    dispatch_finish(import->dispatch);
    process_dump_apply(trace, source_ending(file->source).process_dump);
    if (!trace->out_of_memory && !name_kernel_frames_of_states(file, trace, job))
        return false;
    if (trace_check(trace, add_up_counts(import)) && !trace->out_of_memory)
        trace_finish(trace);
    /* Merged blocks that began earlier than they said give no safe bounds. */
    if (facts->sequential || (import->second_pass && lists_its_blocks(file->content)))
        VEC_FREE(&file->summaries);
    facts->cpus = facts->cpus > cpus_seen(trace) ? facts->cpus : cpus_seen(trace);
    if (trace->out_of_memory)
        return job_no_memory(job);
    if (!warn_of_missing_names(file, trace, job))
        return false;
    file->trace = trace;
    import->trace = NULL;
    return true;
}

static struct stragglers no_stragglers(const struct trace_file *file)
{
    return (struct stragglers){{file->content, {.fields = true}}};
}

static bool run_pass(struct trace_file *file, struct stragglers *stragglers, unsigned threads,
                     struct job *job)
{
    struct import import = {file, stragglers, .second_pass = stragglers->all.count, .held = HELD_IN_ORDER};
    import.pass = (struct pass){file->content, stragglers->fetcher.wanted, .sort = true, .context = &import,
                                .prepare = summarise};
    import.trace = trace_create();
    import.dispatch = import.trace ? dispatch_create(import.trace) : NULL;
    import.expects_stack_entries = may_have_stack_entries(file->schemas);
    if (import.dispatch && import.expects_stack_entries)
        dispatch_expect_stack_entries(import.dispatch);
    if (import.trace)
        import.trace->problems.starts_midway = file->content->window.from > 0;
    file->summaries.count = file->counts.count = 0;
    bool ok = (import.dispatch || job_no_memory(job)) &&
              trace_file_check_read(file, pass_run(&import.pass, threads, receive, job), job);
    merge_free(&import.merge);
    pass_free(&import.pass);
    if (ok && missed_stack_entries(&import)) {
        stragglers_free(stragglers);
        *stragglers = no_stragglers(file);
    } else if (ok && (import.second_pass || !stragglers->all.count)) {
        ok = finish(&import, job);
    }
    dispatch_free(import.dispatch);
    trace_free(import.trace);
    for (size_t i = 0; i < PIPELINE_MAX_THREADS; i++)
        VEC_FREE(&import.counts[i]);
    return ok;
}

bool trace_file_import(struct trace_file *file, unsigned threads, struct job *job)
{
    if (file->trace)
        return true;
    struct stragglers stragglers = no_stragglers(file);
    bool ok = source_has_end(file->source, job);
    while (ok && !file->trace)
        ok = (!stragglers.all.count || stragglers_sort(&stragglers, job)) &&
             run_pass(file, &stragglers, threads, job);
    stragglers_free(&stragglers);
    return ok;
}
