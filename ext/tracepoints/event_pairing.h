/* Pairs two kinds of events into spans. */
#ifndef FTRACE_EXT_TRACEPOINTS_EVENT_PAIRING_H
#define FTRACE_EXT_TRACEPOINTS_EVENT_PAIRING_H

#include "ext/tracepoints/event_rows.h"

enum { MAX_KEY_COLUMNS = 16 };

/* The events that begin spans, or those that end them. */
struct span_side {
    struct event_rows *rows;
    const struct column *key[MAX_KEY_COLUMNS];
    size_t key_count; /* 0 to pair by thread */
};

struct paired_span {
    struct interval time;
    row_id utid, end_utid;
    string_id key;
    uint32_t begin, end; /* places in the sides' rows, plus one; `end` is 0 if it is unfinished */
    uint32_t outer;      /* while it is open, the span before it with the same key, plus one */
};

/* Zero all but the sides, whose rows and keys have been read. */
struct pairing {
    struct span_side begins, ends;
    VEC(struct paired_span) spans; /* in time order */
    struct strings keys;
};

bool pair_spans(struct pairing *pairing, const struct trace *trace, struct job *job);

#endif
