/* Cuts a stretch of text into records. It needs nothing from earlier text, so stretches can be cut in
 * parallel. */
#ifndef FTRACE_TEXT_CUTTER_H
#define FTRACE_TEXT_CUTTER_H

#include "parsers/events/decoder.h"
#include "parsers/formats/text/graph.h"

#define MAX_LINE_SIZE ((size_t)1 << 20)

/* The cutter reads whole words, up to this many bytes past the text that it is given. */
enum { CUTTER_PADDING = 128 };

/* A text locator is the event's offset in the source, then its size with any further lines. */
enum { LOCATOR_SIZE_BITS = 22 };

/* What the text holds besides its records. */
struct text_facts {
    uint32_t lines, junk_lines, cpus;
    uint64_t events, announced_events;
    bool header, graph, ticks;
};

struct cutter;

/* NULL if memory ran out. `joined_flags` is for prefix_parse. */
struct cutter *cutter_create(const struct decoder *decoder, unsigned joined_flags);
void cutter_free(struct cutter *cutter);

/* Appends the records of `text`, which lies at `offset` in the source, and adds to `facts`. Lines are
 * numbered on from `facts->lines`. False if memory ran out. */
bool cutter_cut(struct cutter *cutter, struct span text, uint64_t offset, bool decode, struct batch *batch,
                struct text_facts *facts);

/* Whether a record starts with this line whatever came before it. */
bool cutter_starts_event(struct cutter *cutter, struct span line);

#endif
