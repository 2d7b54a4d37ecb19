/* The records of one block of a file, and the memory that they point into. A zeroed batch is empty. */
#ifndef FTRACE_EVENTS_BATCH_H
#define FTRACE_EVENTS_BATCH_H

#include "parsers/base/arena.h"
#include "parsers/base/buffer.h"
#include "parsers/base/vec.h"
#include "parsers/events/decoder.h"

#include <stdatomic.h>

/* Memory that the records of several batches point into. It lasts until its last user lets go. */
struct shared_arena {
    struct arena arena;
    atomic_size_t users;
};

/* The caller is its first user. NULL if memory ran out. */
struct shared_arena *shared_arena_create(void);
void shared_arena_release(struct shared_arena *shared);

struct batch {
    VEC(struct event) events;
    struct buffer bytes; /* for the format to read or decompress the block into */
    struct arena scratch;
    void *note; /* from a format's `read_block` to its `settle`; it lies in `scratch` */

    union field_value *spare_fields, *spare_fields_end; /* in `scratch` */
    struct lease *leases;                               /* likewise */
};

void batch_clear(struct batch *batch);
void batch_free(struct batch *batch);
size_t batch_bytes(const struct batch *batch);

/* Makes the batch a user of the arena, until it is cleared. False if memory ran out. */
bool batch_lease(struct batch *batch, struct shared_arena *shared);

/* Copying this is faster than the string instruction with which gcc would zero a record. */
extern const struct event blank_record;

/* Appends a record with no task, no type and no payload. NULL if memory ran out. */
static inline struct event *batch_add(struct batch *batch, enum record_kind kind, int64_t ts, uint16_t cpu)
{
    struct event *event = VEC_ADD(&batch->events);
    if (!event)
        return NULL;
    *event = blank_record;
    event->ts = ts;
    event->cpu = cpu;
    event->kind = (uint8_t)kind;
    return event;
}

bool batch_reserve_fields(struct batch *batch);

/* Gives the event a type, and room for that type's fields, of which none is present yet. False if memory ran
 * out. */
static inline bool batch_set_type(struct batch *batch, struct event *event, const struct known_event *type)
{
    if (batch->spare_fields_end - batch->spare_fields < EVENT_MAX_FIELDS && !batch_reserve_fields(batch))
        return false;
    event->type = type;
    event->fields = batch->spare_fields;
    event->present = 0;
    batch->spare_fields += type->field_count;
    return true;
}

/* These append a notice, and give NULL if memory ran out. The message is copied. */
struct event *batch_add_loss(struct batch *batch, int64_t ts, uint16_t cpu, uint64_t lost);
struct event *batch_add_problem(struct batch *batch, int64_t ts, enum problem_kind problem,
                                const char *message);

/* Appends a copy of a record, and of all that it points to. NULL if memory ran out. */
struct event *batch_add_copy(struct batch *batch, const struct event *record);

#endif
