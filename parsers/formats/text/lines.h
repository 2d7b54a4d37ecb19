/* Parses a stretch of text into records. It needs nothing from earlier text, so stretches can be parsed in
 * parallel. */
#ifndef FTRACE_TEXT_LINES_H
#define FTRACE_TEXT_LINES_H

#include "parsers/events/printed_args.h"
#include "parsers/formats/format.h"
#include "parsers/formats/text/body_cache.h"
#include "parsers/formats/text/line_cache.h"

#define MAX_LINE_SIZE ((size_t)1 << 20)

/* The parser reads whole words, up to this many bytes past the text that it is given. */
enum { TEXT_PADDING = MAX_CACHED_BODY };

/* A text locator is the record's offset in the source, then its size with any further lines. */
enum { LOCATOR_SIZE_BITS = 22 };

/* What the text holds besides its records. */
struct text_facts {
    uint32_t lines, junk_lines, cpus;
    uint64_t events, announced_events;
    uint32_t lines_without_seconds;
    bool header, graph, ticks;
    bool unprinted;     /* the `fields` option has left out what some events hold */
    bool ends_dropping; /* it ends among the lines of an event that is too long */

    /* What comes before the first header or event, if there is one. */
    uint32_t lines_before_trace;
    uint64_t offset_of_trace;

    /* trace-cmd names the file of each line when it merges several. These are hashes of such names, or 0. */
    uint64_t first_file, other_file;
};

static inline void note_merged_file(struct text_facts *facts, uint64_t file)
{
    if (!facts->first_file)
        facts->first_file = file;
    else if (file && file != facts->first_file)
        facts->other_file = file;
}

/* Zero all but the first two. */
struct line_parser {
    struct schemas *schemas;
    unsigned joined_flags; /* for prefix_parse */

    struct recent_schemas recent;
    struct line_cache cache;
    struct body_cache bodies[2]; /* of events without fields, and with them */
};

void line_parser_free(struct line_parser *parser);

/* Appends the records of `text`, which lies at `offset` in the source, and adds to `facts`. Lines are
 * numbered on from `facts->lines`. Only events get a time. False if memory ran out. */
bool parse_lines(struct line_parser *parser, struct span text, uint64_t offset, struct wanted wanted,
                 struct batch *batch, struct text_facts *facts);

/* Whether an event starts with this line whatever came before it, and if so when. */
bool line_starts_event(unsigned joined_flags, struct span line, int64_t *ts);

/* Follows decode_payload, to give the fields as handlers get them. False if memory ran out. */
static inline bool finish_printed_fields(struct event *event, struct arena *scratch)
{
    bool ok = true;
    /* Names come as arrays only from trace-cmd, which pads the payload, and from the `fields` option. */
    bool padded = event->text_before >= 2 && event->payload.at[-2] == ' ';
    if ((padded || span_ends_with(event->payload, SPAN(")"))) && !event->malformed) {
        for (int i = 0; i < event->type->field_count; i++) {
            if (event_has(event, i) && event->type->layout->fields[i].type == FIELD_TEXT)
                ok &= restore_raw_array(&event->fields[i].text, scratch);
        }
    }
    return event_name_labels(event, UNKNOWN_RELEASE, scratch) && ok;
}

#endif
