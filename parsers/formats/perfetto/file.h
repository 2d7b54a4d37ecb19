/* An open Perfetto trace: what one scan of it has gathered, so that each block can be read on its own. */
#ifndef FTRACE_PERFETTO_FILE_H
#define FTRACE_PERFETTO_FILE_H

#include "parsers/formats/format.h"
#include "parsers/formats/perfetto/bundle.h"
#include "parsers/formats/perfetto/clocks.h"
#include "parsers/formats/perfetto/event_kinds.h"
#include "parsers/formats/perfetto/packet.h"
#include "parsers/formats/perfetto/repeats.h"
#include "parsers/formats/perfetto/tracks.h"

/* What reading a packet takes from those before it. Only a packet that gives records has a note. */
struct note {
    int64_t ts; /* its earliest, or a gap's before it; BOOTTIME once the scan is over, and until then a time
                   of `clock` */
    uint32_t at, size; /* of its payload, in the block's bytes */
    uint32_t clock, sequence, generation;
    uint8_t kind;                                           /* enum payload */
    bool is_on_boot_time;                                   /* false if nothing relates its clock to that */
    bool follows_gap : 1, precedes_gap : 1, starts_cpu : 1; /* of a bundle */
    union {
        struct {
            struct running_task task; /* at its start; the name is a string_id */
            int64_t shift;            /* from its own clock to BOOTTIME */
            int64_t inner_gap;        /* when, on its own clock, a page is missing; else INT64_MAX */
            uint32_t after_events;    /* where in the payload its compact sched and descriptors start */
            uint16_t cpu;
        } bundle;
        struct {
            int64_t period;  /* 0 if unknown */
            uint64_t total;  /* counted on its CPU so far; 0 if unknown */
            uint32_t losses; /* how often samples of its CPU had been lost */
            string_id name;
            uint16_t cpu;
        } sample;
        uint64_t default_track;
        int64_t earliest_rail_time;
    };
};

/* What one `perfetto` command recorded. Joining files makes a trace of several. */
struct capture {
    int64_t started; /* events before this were left over in the kernel's buffer */
    bool keeps_leftovers;
    bool marks_first_packets, overwrote_packets;
};

/* One writer, whose packets are in order. */
struct sequence {
    uint32_t id, capture;
    int32_t pid;       /* as the kernel numbers it; 0 if unknown */
    bool has_switches; /* compact ones, without which nothing tells who is running */
    bool may_repeat;   /* an earlier sequence may have some of its events */

    /* The rest serves the scan. */
    bool began_after_loss, lost_state, has_bundles;
    uint32_t generation, losses, damage_seen;
    uint32_t default_clock;
    uint64_t default_track, thread_track; /* the second stands in for the first */
    string_id sample_name;
    int64_t sample_period;
    struct clock_time last_track_event; /* of no clock if there is none since the last loss */
    struct event_numbers events;
};

struct rename {
    int64_t ts;
    int32_t tid;
    string_id name;
};

struct perfetto_file {
    struct format_file base;
    unsigned release; /* the kernel's, as labels.h has it */
    VEC(struct note) notes;
    VEC(struct sequence) sequences;
    VEC(struct capture) captures;
    VEC(struct rename) renames; /* by tid, and then time */
    struct interned interned;
    struct clocks clocks;
    struct tracks tracks;
    struct map rail_names; /* by number and capture */
    struct repeats repeats;
    struct batch notices; /* what belongs to no packet; the last block holds copies of these */
    struct event_kinds kinds;
};

/* A block's items are notes. One of no size holds the notices. */
static inline struct note *notes_of(const struct perfetto_file *file, const struct block *block)
{
    return file->notes.items + block->first_item;
}

static inline struct span kept_text(const struct perfetto_file *file, string_id id)
{
    return strings_text(&file->interned.strings, id);
}

static inline bool is_valid_time(int64_t ts)
{
    return (uint64_t)ts < TIME_LIMIT;
}

/* A tid or a pid. */
static inline int32_t task_in(const struct message *message, unsigned field)
{
    uint64_t number = message_number(message, field);
    return message_has_number(message, field) && number <= INT32_MAX ? (int32_t)number : NO_TASK;
}

#endif
