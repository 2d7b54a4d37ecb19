/* What every trace format is turned into, and what a handler receives. */
#ifndef FTRACE_EVENTS_EVENT_H
#define FTRACE_EVENTS_EVENT_H

#include "parsers/events/schema.h"
#include "parsers/model/context.h"
#include "parsers/model/problem_kinds.h"

#define EVENT_MAX_FIELDS 16
#define MAX_INSTANCE 31

/* The one name that markers go by, however the file spells them. */
#define MARKER_EVENT "tracing_mark_write"

/* The RECORD_DATA that holds a clock marker at time zero. Like all such names, no event can have it. */
#define CLOCK_MARKER_RECORD "clock marker"

union field_value {
    int64_t number;
    struct span text;
};

enum record_kind {
    RECORD_EVENT,
    /* Something that families handle, but that is no row of `events`: a process dump, a polled counter. It
     * has no CPU and no running task. If it is `untimed`, its `ts` only says when to handle it. */
    RECORD_DATA,
    /* These three are notices. Their `ts` only says when to handle them. */
    RECORD_LOST, /* `notice->lost` events are missing before the next one of `cpu`; NO_CPU: somewhere */
    RECORD_NEW_CAPTURE, /* another trace starts here, so every CPU has a gap */
    RECORD_PROBLEM,     /* an import_errors row */
    RECORD_PRIVATE,     /* this and higher values are a format's own, and are skipped by everyone else */
};

struct notice {
    uint64_t lost; /* 0 if the number is not known */
    enum problem_kind problem;
    struct span message;
};

/* What it points to lies in its batch, or lasts as long as the file is open. */
struct event {
    int64_t ts;       /* from 0, below TIME_LIMIT */
    uint64_t locator; /* finds the record again, and orders those of equal time */

    const struct schema *schema;    /* NULL for a notice */
    const struct known_event *type; /* who handles it: usually the schema's `known`; NULL if nobody does */
    union {
        union field_value *fields; /* in the order of the type's layout */
        const struct notice *notice;
    };
    struct span payload; /* the text after the name; for a binary format, whatever bytes it needs later */
    const char *comm;    /* the running task's name, of `comm_size` bytes */
    const char *stack;   /* its own call chain, in a form of frames.h; or NULL */

    int32_t tid, pid; /* the running task; NO_TASK if unknown */
    uint16_t cpu;     /* below CPU_LIMIT */
    uint8_t comm_size;
    uint8_t context : 3; /* enum irq_context */
    uint8_t
        instance : 5; /* of tracefs; 0 for the top one. In text it is 1 for any, and the line has its name. */
    uint32_t line;    /* from 1; 0 in a binary format */
    uint16_t present; /* bit N is set if fields[N] is */
    uint16_t text_before; /* how much of its line precedes the payload */
    uint8_t text_after;
    uint8_t kind;       /* enum record_kind */
    uint8_t dialect;    /* enum dialect */
    bool malformed : 1; /* it has a type, but its fields could not be decoded */
    bool untimed : 1;   /* the file gives no time, as function_graph by default */
    /* Its typed fields have no name that a regular event with this schema lacks, unless `present` has a field
     * which that one's has not, and the same ones are integers. A format need not set it; it saves a pass
     * over the file. */
    bool regular : 1;
};

static inline struct span event_name(const struct event *event)
{
    return event->schema ? event->schema->name : SPAN("");
}

static inline struct span event_comm(const struct event *event)
{
    return (struct span){event->comm, event->comm_size};
}

static inline void event_set_comm(struct event *event, struct span comm)
{
    event->comm = comm.at;
    event->comm_size = comm.size < UINT8_MAX ? (uint8_t)comm.size : UINT8_MAX;
}

/* The whole line; empty in a binary format. */
static inline struct span event_line(const struct event *event)
{
    if (!event->line)
        return SPAN("");
    return span_between(event->payload.at - event->text_before, span_end(event->payload) + event->text_after);
}

static inline bool event_has(const struct event *event, int field)
{
    return event->present >> field & 1;
}

static inline int64_t event_number(const struct event *event, int field)
{
    return event->fields[field].number;
}

static inline struct span event_text(const struct event *event, int field)
{
    return event->fields[field].text;
}

#endif
