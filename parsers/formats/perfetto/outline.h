/* The parallel half of the scan: what a block's packets say, as far as that depends on no other block. */
#ifndef FTRACE_PERFETTO_OUTLINE_H
#define FTRACE_PERFETTO_OUTLINE_H

#include "parsers/formats/perfetto/file.h"
#include "parsers/formats/perfetto/framing.h"

struct bundle_outline {
    enum { BUNDLE_WHOLE, BUNDLE_DAMAGED, BUNDLE_OF_TOO_HIGH_CPU } state;
    uint16_t cpu;
    bool follows_loss;
    size_t bad_pages;    /* that Perfetto could not parse */
    int64_t bad_page_ts; /* of the first; 0 if it is not given */
    uint32_t clock;      /* as the bundle numbers it; 0 for BOOTTIME */
    bool has_clock_reading;
    int64_t clock_reading, boot_time;
    bool has_previous_end, has_last_read;
    int64_t previous_end;     /* of the CPU's bundle before; 0 if there was none */
    int64_t earliest, latest; /* the wrong way round if it has no events */
    uint32_t after_events;
    struct event_numbers events;

    int64_t last_event_ts; /* of the ordinary events */
    int32_t last_event_tid;
    size_t switches;
    struct running_task last_switched_in; /* with a `previous_tid` only if there were two switches */
    struct span last_name;
};

struct outlined_rename {
    int64_t ts;
    int32_t tid;
    struct span name;
};

/* Zeroed at first, and then used for one block after another. */
struct outline {
    struct framed_block block;
    struct buffer bytes; /* the block's, followed by what its compressed packet holds */

    VEC(struct packet) packets;
    VEC(struct bundle_outline) bundles;
    VEC(struct outlined_rename) renames;
    VEC(struct inner_task) inner_tasks;
    enum decompressed expansion; /* CORRUPT too if what came out is damaged */
    uint64_t expanded_size;

    struct decompressor decompressor;
    struct buffer spare;
};

/* Fills in the second group from the first. */
bool outline_make(struct outline *outline, struct job *job);
void outline_free(struct outline *outline);

#endif
