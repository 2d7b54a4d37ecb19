#include "parsers/events/batch.h"

#include "parsers/events/frames.h"

#include <stdlib.h>

enum { FIELDS_AT_ONCE = 1024 };

const struct event blank_record = {.tid = NO_TASK, .pid = NO_TASK};

struct shared_arena *shared_arena_create(void)
{
    struct shared_arena *shared = calloc(1, sizeof *shared);
    if (shared)
        shared->users = 1;
    return shared;
}

void shared_arena_release(struct shared_arena *shared)
{
    if (shared && --shared->users == 0) {
        arena_free(&shared->arena);
        free(shared);
    }
}

struct lease {
    struct shared_arena *shared;
    struct lease *older;
};

bool batch_lease(struct batch *batch, struct shared_arena *shared)
{
    if (batch->leases && batch->leases->shared == shared)
        return true;
    struct lease *lease = arena_alloc(&batch->scratch, sizeof *lease);
    if (!lease)
        return false;
    *lease = (struct lease){shared, batch->leases};
    batch->leases = lease;
    shared->users++;
    return true;
}

static void end_leases(struct batch *batch)
{
    for (; batch->leases; batch->leases = batch->leases->older)
        shared_arena_release(batch->leases->shared);
}

void batch_clear(struct batch *batch)
{
    end_leases(batch);
    batch->events.count = 0;
    buffer_clear(&batch->bytes);
    arena_clear(&batch->scratch);
    batch->note = batch->spare_fields = batch->spare_fields_end = NULL;
}

void batch_free(struct batch *batch)
{
    end_leases(batch);
    VEC_FREE(&batch->events);
    buffer_free(&batch->bytes);
    arena_free(&batch->scratch);
    *batch = (struct batch){0};
}

size_t batch_bytes(const struct batch *batch)
{
    return batch->events.capacity * sizeof(struct event) + batch->bytes.capacity + batch->scratch.bytes;
}

bool batch_reserve_fields(struct batch *batch)
{
    union field_value *fields = arena_alloc(&batch->scratch, FIELDS_AT_ONCE * sizeof *fields);
    if (!fields)
        return false;
    batch->spare_fields = fields;
    batch->spare_fields_end = fields + FIELDS_AT_ONCE;
    return true;
}

static bool keep(struct batch *batch, struct span *text)
{
    *text = arena_copy(&batch->scratch, *text);
    return text->at != NULL;
}

static bool set_notice(struct batch *batch, struct event *record, struct notice notice)
{
    struct notice *kept = arena_alloc(&batch->scratch, sizeof *kept);
    if (!kept || !keep(batch, &notice.message))
        return false;
    *kept = notice;
    record->notice = kept;
    return true;
}

static struct event *add_notice(struct batch *batch, enum record_kind kind, int64_t ts, uint16_t cpu,
                                struct notice notice)
{
    struct event *record = batch_add(batch, kind, ts, cpu);
    if (!record || set_notice(batch, record, notice))
        return record;
    batch->events.count--;
    return NULL;
}

struct event *batch_add_loss(struct batch *batch, int64_t ts, uint16_t cpu, uint64_t lost)
{
    return add_notice(batch, RECORD_LOST, ts, cpu, (struct notice){lost});
}

struct event *batch_add_problem(struct batch *batch, int64_t ts, enum problem_kind problem,
                                const char *message)
{
    return add_notice(batch, RECORD_PROBLEM, ts, NO_CPU, (struct notice){0, problem, span_of(message)});
}

static bool copy_fields_of(struct batch *batch, struct event *copy, const struct event *record)
{
    if (record->kind == RECORD_LOST || record->kind == RECORD_PROBLEM)
        return set_notice(batch, copy, *record->notice);
    if (!record->type)
        return true;
    if (!batch_set_type(batch, copy, record->type))
        return false;
    copy->present = record->malformed ? 0 : record->present;
    for (int i = 0; i < EVENT_MAX_FIELDS; i++) {
        if (!event_has(copy, i))
            continue;
        copy->fields[i] = record->fields[i];
        if (!field_is_number(record->type->layout->fields[i].type) && !keep(batch, &copy->fields[i].text))
            return false;
    }
    return true;
}

struct event *batch_add_copy(struct batch *batch, const struct event *record)
{
    struct event copy = *record;
    struct span text = record->line ? event_line(record) : record->payload, comm = event_comm(record);
    struct span stack = recorded_stack(record->stack ? record->stack : "");
    if (!keep(batch, &text) || !keep(batch, &comm) || !keep(batch, &stack) ||
        !copy_fields_of(batch, &copy, record))
        return NULL;
    copy.payload.at = text.at + (record->line ? record->text_before : 0);
    copy.comm = comm.at;
    copy.stack = record->stack ? stack.at : NULL;
    return VEC_PUSH(&batch->events, copy) ? &batch->events.items[batch->events.count - 1] : NULL;
}
