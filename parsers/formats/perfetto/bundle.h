/* A bundle holds a run of one CPU's ftrace events in three lists, each in time order: ordinary events, and
 * the switches and wakings of "compact sched", which are kept by column and leave out the running task. */
#ifndef FTRACE_PERFETTO_BUNDLE_H
#define FTRACE_PERFETTO_BUNDLE_H

#include "parsers/base/number.h"
#include "parsers/formats/perfetto/wire.h"
#include "parsers/model/context.h"

enum { BUNDLE_CPU = 1, BUNDLE_EVENT, BUNDLE_LOST, BUNDLE_COMPACT, BUNDLE_CLOCK, BUNDLE_CLOCK_READING };
enum { BUNDLE_BOOT_TIME = 7, BUNDLE_BAD_PAGE, BUNDLE_LAST_READ, BUNDLE_PREVIOUS_END, BUNDLE_DESCRIPTOR };

enum { SWITCH_TIMES = 1, SWITCH_STATES, SWITCH_TIDS, SWITCH_PRIORITIES, COMPACT_NAME, SWITCH_NAMES };
enum { WAKING_TIMES = 7, WAKING_TIDS, WAKING_CPUS, WAKING_PRIORITIES, WAKING_NAMES, WAKING_FLAGS };
enum { COMPACT_COLUMNS = WAKING_FLAGS + 1 };

/* Some events' numbers. */
enum { SWITCH_EVENT = 4, WAKING_EVENT = 20, RENAME_EVENT = 236, NAMED_EVENT = 327 };
enum { DPU_MARKER_EVENT = 348, KPROBE_EVENT = 542, TYPED_EVENT_LIMIT = 640 };

struct bundled_event {
    int64_t ts;
    int32_t tid;
    uint32_t number; /* which says what event it is; 0 if it has no body */
    struct span body;
};

enum { BUNDLED_TIME = 1, BUNDLED_TID };

/* False if it is damaged. */
bool bundled_event_read(struct bundled_event *event, struct span bytes);

/* These two read a bundle's next field if that is a sound event, laid out as Perfetto writes one, and not at
 * the very end. Anything else is for wire_take and bundled_event_read.
 *
 * The first gives its time, left spread, and the bytes after that. The second reads those, and may look
 * further, as the first has made sure that it can. */
ALWAYS_INLINE bool usual_event_start(struct wire bundle, uint64_t *ts, struct span *rest)
{
    enum { LONGEST_HEAD = 3 + 8 + 4 * 4 };
    _Static_assert(TIME_LIMIT >> 7 * 8, "a varint of eight bytes is a valid time");
    const char *at = bundle.at;
    uint32_t size;
    if (UNLIKELY(bundle.end - at < LONGEST_HEAD || *at++ != BYTES_TAG(BUNDLE_EVENT) ||
                 !roomy_take_byte_varint(&at, &size) || size > (size_t)(bundle.end - at)))
        return false;
    const char *end = at + size;
    if (UNLIKELY(*at++ != NUMBER_TAG(BUNDLED_TIME) || !roomy_take_spread(&at, ts) || at >= end))
        return false;
    *rest = span_between(at, end);
    return true;
}

ALWAYS_INLINE bool usual_event_finish(struct span rest, struct bundled_event *event)
{
    const char *at = rest.at;
    uint32_t tid, tag, body_size;
    if (UNLIKELY(*at++ != NUMBER_TAG(BUNDLED_TID) || !roomy_take_short_varint(&at, &tid) ||
                 !roomy_take_short_varint(&at, &tag) || tag % 8 != WIRE_BYTES || tag < 8 ||
                 !roomy_take_byte_varint(&at, &body_size) || (ptrdiff_t)body_size != span_end(rest) - at))
        return false;
    event->tid = (int32_t)tid;
    event->number = tag >> 3;
    event->body = (struct span){at, body_size};
    return true;
}

struct compact {
    struct wire columns[COMPACT_COLUMNS];
    struct wire names; /* the fields from the first name to the last */
    size_t name_count;
};

/* Columns that are not packed are gathered in `spare`. False if it is damaged, or if `spare` has failed. */
bool compact_read(struct compact *compact, struct span bytes, struct buffer *spare);

/* Who is on a CPU, which compact sched leaves for the reader to work out. */
struct running_task {
    int64_t since;
    int32_t tid, previous_tid; /* NO_TASK if unknown */
    int32_t priority;          /* NO_PRIORITY if unknown */
    uint32_t name;             /* 0 if unknown; what it counts depends on the user */
};

#define NO_PRIORITY INT32_MIN
#define UNKNOWN_TASK ((struct running_task){0, NO_TASK, NO_TASK, NO_PRIORITY})

/* An ordinary event tells its task. The one that was switched out may still make a few after its switch. */
static inline void running_task_see(struct running_task *task, int32_t tid, int64_t ts)
{
    if (tid != task->tid && tid != task->previous_tid && tid != NO_TASK)
        *task = (struct running_task){ts, tid, NO_TASK, NO_PRIORITY};
}

#endif
