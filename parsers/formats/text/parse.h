/* What lines.c, cached_lines.c and further_lines.c share. */
#ifndef FTRACE_TEXT_PARSE_H
#define FTRACE_TEXT_PARSE_H

#include "parsers/formats/text/lines.h"

/* What may follow the last record as part of it. */
enum further_lines {
    FURTHER_NONE,
    FURTHER_BY_NAME,    /* a marker's text, or a stack entry's frames */
    FURTHER_IN_COMMENT, /* the same, inside one of function_graph's comments */
    FURTHER_CALL_CHAIN, /* perf's */
    FURTHER_DROPPED,    /* the rest of an event that has been reported as too long */
};

/* One call of parse_lines. */
struct parse {
    struct line_parser *parser;
    struct batch *batch;
    struct text_facts *facts;
    const char *start, *end;
    uint64_t offset;
    size_t first_record;
    bool with_fields, out_of_memory;
    struct body_cache *bodies; /* the parser's that goes with `with_fields` */
    uint8_t further;           /* enum further_lines */
    const char *grown_to;      /* the end of the last event, if it has more than one line; else NULL */
};

static inline uint64_t locator_of(const struct parse *parse, struct span text)
{
    return (parse->offset + (uint64_t)(text.at - parse->start)) << LOCATOR_SIZE_BITS | text.size;
}

/* The payload lies within `text`. */
static inline void set_text(struct event *event, struct span text)
{
    size_t before = (size_t)(event->payload.at - text.at), after = text.size - before - event->payload.size;
    event->text_before = before < UINT16_MAX ? (uint16_t)before : UINT16_MAX;
    event->text_after = after < UINT8_MAX ? (uint8_t)after : UINT8_MAX;
}

static inline void decode(struct parse *parse, struct event *event, const struct known_event *type)
{
    if (!batch_set_type(parse->batch, event, type)) {
        parse->out_of_memory = true;
        return;
    }
    event->regular = decode_payload(event, event->payload);
    /* What looks like free text, or like fields that a kernel has added, may be the next file's first line.
     */
    if (UNLIKELY(holds_another_event(event->payload))) {
        event->malformed = true;
        event->regular = false;
    }
    parse->out_of_memory |= !finish_printed_fields(event, &parse->batch->scratch);
}

static inline struct event *last_record(const struct parse *parse)
{
    return &parse->batch->events.items[parse->batch->events.count - 1];
}

/* The batch's next record, for which there is room. */
static inline struct event *next_slot(const struct parse *parse)
{
    return &parse->batch->events.items[parse->batch->events.count];
}

/* A line taken apart on the guess that its task columns are as wide as the last ones. */
struct split_line {
    const char *at;
    int64_t ts;
    struct body_key body;
    const uint16_t *task_slot;
    const struct cached_task
        *likely_task; /* once the line has been compared: its task, or NULL if that is new */
    const struct cached_body *likely_body; /* NULL if there is none */
};

enum { LINES_AHEAD = 32 };

/* The lines that are still to be read. */
struct lines_ahead {
    const char *at;
    struct split_line *next, *end; /* among `lines` */
    size_t task_size;              /* that they were split by */
    size_t reach;                  /* how many to split at once: a power of two */
    struct split_line lines[LINES_AHEAD];
};

/* Reads on for as long as lines are wholly in the caches, and leaves room in the batch for one more record.
 * If it stops at a line whose task is known, it gives that line. False if memory ran out. */
bool take_cached_lines(struct parse *parse, struct lines_ahead *ahead, const struct split_line **half_known);

/* Takes a line that starts no record as part of the last event, if it can be one. */
bool continue_last_event(struct parse *parse, struct span line);

/* Completes the last event once all its further lines are in. */
void close_grown_event(struct parse *parse);

#endif
