/* What the parts of the text format share. */
#ifndef FTRACE_TEXT_READER_H
#define FTRACE_TEXT_READER_H

#include "parsers/formats/text/captures.h"
#include "parsers/formats/text/graph.h"
#include "parsers/formats/text/lines.h"
#include "parsers/formats/text/read_cache.h"
#include "parsers/formats/text/style.h"

struct text_file {
    struct format_file base;
    struct text_style style;
    uint64_t end; /* no block from here on has an event of the window */
};

struct text_reader {
    struct reader base;

    /* For next_block. */
    uint64_t next_offset;
    bool in_long_line, ended;
    struct buffer probe;

    /* For read_block and fetch. */
    struct line_parser *parser;
    struct read_cache read_cache;

    /* For settle. */
    struct text_facts total;
    struct buffer last_line; /* of the file, if no newline ends it */
    bool torn;               /* that line is plainly cut short */
    bool growing;            /* the file had become longer, so that line was left out */
    struct graph_tasks graph_tasks;
    struct captures captures;
};

static inline struct text_reader *text_reader_of(struct reader *reader)
{
    return (struct text_reader *)reader;
}

static inline const struct text_style *text_style_of(const struct reader *reader)
{
    return &((const struct text_file *)reader->file)->style;
}

/* A block of text ends where an event starts, so that no line or multi-line event crosses its edge. Its
 * `next_ts` is that event's time, or one of these. */
#define NO_EVENT_FOLLOWS_SOON (AFTER_ALL_EVENTS + 1)
#define FILE_ENDS AFTER_ALL_EVENTS

struct edge {
    uint64_t offset;
    int64_t ts; /* as a block's `next_ts` */
    bool in_long_line;
};

/* Finds the first place after `from` where a block can end. */
bool text_find_edge(struct text_reader *reader, uint64_t from, struct edge *edge, struct job *job);

/* Sets the file's `skipped_bytes` and `end`. */
bool text_seek_window(struct text_file *file, struct job *job);

bool text_next_block(struct reader *base, struct block *block, bool *found, struct job *job);

bool text_raw_fields(struct reader *reader, const struct event *event, struct values *out, struct job *job);
bool text_typed_fields(struct reader *reader, const struct event *event, struct values *out, struct job *job);

#endif
