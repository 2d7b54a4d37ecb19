#include "parsers/order/numbering.h"

/* Events that are only to be counted lose their schema. */
static bool prepare_step(void *context, struct pass_step *step, struct reader *reader, struct job *job)
{
    const struct numbering *numbering = context;
    struct batch *batch = &step->loaded->batch;
    for (size_t i = 0; !step->is_selected && i < batch->events.count; i++)
        batch->events.items[i].schema = NULL;
    return !step->is_selected || !numbering->prepare ||
           numbering->prepare(numbering->context, step->loaded->thread, batch, reader, job);
}

static void start(struct numbering *numbering)
{
    numbering->pass = (struct pass){
        .file = numbering->file,
        .wanted = {.payloads = numbering->payloads},
        .sort = lists_its_blocks(numbering->file),
        .summaries = numbering->summaries,
        .selection = numbering->selection,
        .context = numbering,
        .prepare = prepare_step,
    };
}

static bool take_step(struct numbering *numbering, struct pass_step *step, struct job *job)
{
    numbering->step = step;
    numbering->next_record = 0;
    numbering->last_id += step->skipped_events;
    if (!numbering->pass.sort)
        return true;
    struct loaded_block *loaded = step->loaded;
    step->loaded = NULL;
    return merge_add(&numbering->merge, loaded, 0, job);
}

static inline void list(struct numbering *numbering, const struct event *record)
{
    if (record->kind != RECORD_EVENT)
        return;
    numbering->last_id++;
    if (record->schema &&
        (!numbering->selection.by_schema || schema_set_has(&numbering->selection.schemas, record->schema)))
        numbering->events[numbering->count++] = (struct numbered_event){numbering->last_id, record};
}

/* False once the step has no more. */
static bool take_run(struct numbering *numbering)
{
    numbering->count = 0;
    if (!numbering->pass.sort) {
        const struct batch *batch = &numbering->step->loaded->batch;
        while (numbering->next_record < batch->events.count && numbering->count < MERGE_RUN)
            list(numbering, &batch->events.items[numbering->next_record++]);
        return numbering->count;
    }
    size_t taken;
    do {
        pass_recycle(&numbering->pass, &numbering->merge.spent);
        taken = merge_take(&numbering->merge, numbering->step->limit, MERGE_RUN);
        for (size_t i = 0; i < taken; i++)
            list(numbering, numbering->merge.run[i]);
    } while (taken && !numbering->count);
    return numbering->count;
}

static bool receive_step(void *context, struct pass_step *step, struct job *job)
{
    struct numbering *numbering = context;
    bool ok = take_step(numbering, step, job);
    while (ok && take_run(numbering))
        ok = numbering->receive(numbering->context, numbering->events, numbering->count, job);
    return ok;
}

bool numbering_run(struct numbering *numbering, unsigned threads,
                   bool (*receive)(void *context, const struct numbered_event *events, size_t count,
                                   struct job *job),
                   struct job *job)
{
    start(numbering);
    numbering->receive = receive;
    return pass_run(&numbering->pass, threads, receive_step, job);
}

bool numbering_next(struct numbering *numbering, struct job *job)
{
    if (!numbering->pass.file)
        start(numbering);
    while (!numbering->step || (!take_run(numbering) && !numbering->step->is_ending)) {
        numbering->step = NULL;
        struct pass_step *step = pass_next(&numbering->pass, job);
        if (!step || !take_step(numbering, step, job))
            return false;
    }
    return true;
}

void numbering_free(struct numbering *numbering)
{
    merge_free(&numbering->merge);
    pass_free(&numbering->pass);
}
