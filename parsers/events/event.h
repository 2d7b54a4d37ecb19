/* What every trace format is turned into, and what a handler receives. */
#ifndef FTRACE_EVENTS_EVENT_H
#define FTRACE_EVENTS_EVENT_H

#include "parsers/base/span.h"
#include "parsers/model/context.h"
#include "parsers/model/problem.h"

#define EVENT_MAX_FIELDS 16

/* The one name that markers go by, however the file spells them. */
#define MARKER_EVENT "tracing_mark_write"

union field_value {
    int64_t number;
    struct span text;
};

/* Besides events, a reader passes on what else it finds, in the order in which it finds it. */
enum record_kind {
    RECORD_EVENT,
    RECORD_CLOCK_MARKER, /* a clock marker at time 0: it is handled, but is not an event */
    RECORD_LOST,        /* `notice.lost` events are missing before the next one of `cpu`; NO_CPU: somewhere */
    RECORD_NEW_CAPTURE, /* another trace starts here, so every CPU has a gap */
    RECORD_PROBLEM,     /* an import_errors row: `notice.problem` and `notice.message` */
    RECORD_PRIVATE,     /* this and higher values are a reader's own, and are skipped by everyone else */
};

struct event {
    uint8_t kind;     /* enum record_kind */
    uint8_t context;  /* enum irq_context */
    uint16_t cpu;     /* below CPU_LIMIT */
    uint16_t present; /* bit N is set if fields[N] is */
    uint8_t dialect;  /* enum dialect: who named its labels */
    bool malformed;   /* it has a type, but its fields could not be decoded */
    bool untimed;     /* the file gives no time, as function_graph by default; `ts` is 0 */
    int32_t tid, pid; /* the running task; NO_TASK if unknown */
    uint32_t line;    /* from 1; 0 for binary input */
    int64_t ts;       /* from 0, below TIME_LIMIT */
    uint64_t locator; /* what the reader needs to find the event again */

    const struct known_event *type; /* NULL if no family handles it */
    struct span comm;               /* the running task's name; may be empty */
    struct span name;
    struct span payload; /* for binary input, the record's bytes: see reader_ops.payload */
    struct span text;    /* the whole line; empty for binary input */

    union {
        union field_value fields[EVENT_MAX_FIELDS]; /* in the order of the type's layout */
        struct {
            uint64_t lost; /* 0 if the number is not known */
            enum problem_kind problem;
            struct span message;
        } notice;
    };
};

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
