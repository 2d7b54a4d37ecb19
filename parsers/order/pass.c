#include "parsers/order/pass.h"

#include <stdlib.h>

/* A block that was kept comes back for reuse, unless it has grown larger than this. */
enum { LARGEST_SPARE = 8 << 20 };

static struct record_key limit_at(const struct format_file *file, size_t position)
{
    if (position >= file->blocks.count)
        return (struct record_key){AFTER_ALL_EVENTS, 0};
    uint64_t number = file->blocks_by_time.items[position];
    return (struct record_key){file->blocks.items[number].earliest, number << RECORD_NUMBER_BITS};
}

/* An event's id is its place among the merged blocks, so those that overlap a selected one must be read. */
static bool must_read(struct pass *pass, const struct block_summary *summary)
{
    const struct summaries *all = pass->summaries;
    if (pass->next_match < pass->position)
        pass->next_match = pass->position;
    while (pass->next_match < all->count &&
           !selection_may_match(&pass->selection, &all->items[pass->next_match]))
        pass->next_match++;
    if (pass->next_match == pass->position) {
        pass->latest_match = summary->latest > pass->latest_match ? summary->latest : pass->latest_match;
        return true;
    }
    return pass->sort && summary->events &&
           (summary->block.earliest <= pass->latest_match ||
            (pass->next_match < all->count &&
             summary->latest >= all->items[pass->next_match].block.earliest));
}

static bool find_summarised(struct pass *pass, struct pass_step *step)
{
    for (; pass->position < pass->summaries->count; pass->position++) {
        const struct block_summary *summary = &pass->summaries->items[pass->position];
        if (must_read(pass, summary)) {
            step->loaded->block = summary->block;
            step->is_selected = pass->next_match == pass->position;
            return true;
        }
        step->skipped_events += summary->events;
    }
    return false;
}

static void tell_progress(const struct pass *pass, const struct loaded_block *loaded)
{
    const struct format_file *file = pass->file;
    struct job *job = pass->progress;
    job->done =
        lists_its_blocks(file) ? job->total / file->blocks.count * loaded->position : loaded->block.offset;
}

static bool claim(void *context, unsigned slot, struct job *job)
{
    struct pass *pass = context;
    struct format_file *file = pass->file;
    struct pass_step *step = &pass->steps[slot];
    struct loaded_block *loaded = step->loaded ? step->loaded : calloc(1, sizeof *loaded);
    *step = (struct pass_step){loaded, .is_selected = true};
    if (!loaded)
        return job_no_memory(job);
    bool found = pass->position < file->blocks.count;
    if (pass->summaries) {
        found = find_summarised(pass, step);
    } else if (!lists_its_blocks(file)) {
        if (!reader_open(&pass->lister, file, job))
            return false;
        pass->lister->eager = pass->eager;
        if (!file->format->next_block(pass->lister, &loaded->block, &found, job))
            return false;
    } else if (found) {
        loaded->block = file->blocks.items[file->blocks_by_time.items[pass->position]];
    }
    loaded->thread = slot / PIPELINE_SLOTS_PER_THREAD;
    loaded->number = loaded->position = pass->position;
    if (found && lists_its_blocks(file))
        loaded->number = file->blocks_by_time.items[pass->position];
    if (found && pass->progress && !loaded->thread)
        tell_progress(pass, loaded);
    pass->position += found;
    step->is_ending = !found;
    step->limit = found ? limit_at(file, pass->position) : AFTER_ALL_RECORDS;
    return true;
}

static bool load(void *context, unsigned slot, size_t number, struct job *job)
{
    (void)number;
    struct pass *pass = context;
    struct pass_step *step = &pass->steps[slot];
    struct reader **reader = &pass->readers[step->loaded->thread];
    return step->is_ending || (reader_open(reader, pass->file, job) &&
                               loaded_block_read(step->loaded, *reader, pass->wanted, job) &&
                               (!pass->sort || loaded_block_sort(step->loaded) || job_no_memory(job)) &&
                               (!pass->prepare || pass->prepare(pass->context, step, *reader, job)));
}

static bool add_ending(struct pass *pass, struct loaded_block *loaded, struct job *job)
{
    struct batch *batch = &loaded->batch;
    batch_clear(batch);
    /* A pass that skips blocks is only after events, and cannot judge the file as a whole. */
    if (pass->file->format->ending && !pass->summaries &&
        !pass->file->format->ending(pass->settler, batch, job))
        return false;
    for (size_t i = 0; i < batch->events.count; i++)
        batch->events.items[i].locator = INT64_MAX;
    return loaded_block_sort(loaded) || job_no_memory(job);
}

static bool settle(struct pass *pass, struct pass_step *step, struct job *job)
{
    const struct trace_format *format = pass->file->format;
    if ((format->settle || format->ending) && !reader_open(&pass->settler, pass->file, job))
        return false;
    if (step->is_ending)
        return add_ending(pass, step->loaded, job);
    return !format->settle || format->settle(pass->settler, &step->loaded->block, &step->loaded->batch, job);
}

void pass_recycle(struct pass *pass, struct loaded_block **blocks)
{
    while (*blocks) {
        struct loaded_block *loaded = *blocks;
        *blocks = loaded->next;
        loaded->next = NULL;
        if (loaded_block_bytes(loaded) > LARGEST_SPARE) {
            loaded_blocks_free(loaded);
        } else {
            loaded->next = pass->spare[loaded->thread];
            pass->spare[loaded->thread] = loaded;
        }
    }
}

/* Gives the slot another block, if its own was kept. */
static void refill(struct pass *pass, unsigned slot)
{
    struct loaded_block **spare = &pass->spare[slot / PIPELINE_SLOTS_PER_THREAD], *loaded = *spare;
    if (pass->steps[slot].loaded || !loaded)
        return;
    *spare = loaded->next;
    loaded->next = NULL;
    pass->steps[slot].loaded = loaded;
}

static bool commit(void *context, unsigned slot, bool *last, struct job *job)
{
    struct pass *pass = context;
    struct pass_step *step = &pass->steps[slot];
    bool ok = settle(pass, step, job) && pass->receive(pass->context, step, job);
    *last = step->is_ending || step->is_enough;
    refill(pass, slot);
    return ok;
}

bool pass_run(struct pass *pass, unsigned threads,
              bool (*receive)(void *context, struct pass_step *step, struct job *job), struct job *job)
{
    pass->receive = receive;
    pass->progress = job;
    /* Text is unwrapped as it is read, so only a plain file's size is known by now. */
    struct source *source = pass->file->source;
    bool has_size = lists_its_blocks(pass->file) || !(source_may_block(source) || *source_wrappers(source));
    if (has_size && !source_size(source, &job->total, job))
        return false;
    /* Only the calling thread can be interrupted while it waits for a pipe. */
    bool may_block = !lists_its_blocks(pass->file) && source_may_block(source);
    return pipeline_run((struct pipeline){pass, load, commit, claim}, may_block ? 1 : threads, job);
}

struct pass_step *pass_next(struct pass *pass, struct job *job)
{
    pass->eager = true;
    refill(pass, 0);
    bool ok = job_continues(job) && claim(pass, 0, job) && load(pass, 0, 0, job) &&
              settle(pass, &pass->steps[0], job);
    return ok ? &pass->steps[0] : NULL;
}

void pass_free(struct pass *pass)
{
    reader_close(pass->lister);
    reader_close(pass->settler);
    for (size_t i = 0; i < PIPELINE_MAX_THREADS; i++) {
        reader_close(pass->readers[i]);
        loaded_blocks_free(pass->spare[i]);
    }
    for (size_t i = 0; i < PIPELINE_SLOTS; i++)
        loaded_blocks_free(pass->steps[i].loaded);
}
