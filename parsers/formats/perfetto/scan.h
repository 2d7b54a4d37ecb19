/* The one pass that opens a file. Blocks are outlined on several threads, and the outlines are then taken in
 * the order of the file, which is the order in which a writer's state builds up. */
#ifndef FTRACE_PERFETTO_SCAN_H
#define FTRACE_PERFETTO_SCAN_H

#include "parsers/base/pipeline.h"
#include "parsers/formats/perfetto/outline.h"

bool scan_file(struct perfetto_file *file, struct job *job);

/* The rest is for the scan's own parts. Those that take no job return false if memory ran out. */

/* What one sequence has said of one CPU. */
struct stream {
    uint32_t sequence;
    uint16_t cpu;
    bool has_events, gap_pending;
    uint32_t losses_seen; /* of the sequence's */
    int64_t latest;
    size_t last_note;
    struct running_task task;

    uint32_t sample_losses;
    bool has_stats;
    uint64_t first_lost, last_lost; /* the kernel's own running count */
};

/* Each of these gives one warning, however often it happens. */
enum oddity {
    ODDITY_FOREIGN,
    ODDITY_NO_STATE,
    ODDITY_NO_TIME,
    ODDITY_UNRELATED_CLOCK,
    ODDITY_PRIVATE_CLOCK,
    ODDITY_LEGACY_TRACK_EVENT,
    ODDITY_COUNT,
};

struct scan {
    struct perfetto_file *file;
    struct framer framer;
    struct outline outlines[PIPELINE_SLOTS];
    struct map sequence_numbers; /* of the current capture's */
    VEC(struct stream) streams;
    struct map stream_numbers;
    uint32_t generations;
    uint32_t damage; /* how many times packets of unknown writers have been skipped */
    bool has_config;
    uint64_t expanded_size;
    uint64_t oddities[ODDITY_COUNT];
    bool discarded_packets;
    struct map said_not_read;
};

static inline struct capture *current_capture(const struct scan *scan)
{
    return &scan->file->captures.items[scan->file->captures.count - 1];
}

static inline uint32_t sequence_number(const struct scan *scan, const struct sequence *sequence)
{
    return (uint32_t)(sequence - scan->file->sequences.items);
}

/* Old writers claim a loss before their first packet whether there was one or not. */
static inline bool lost_its_start(const struct perfetto_file *file, const struct sequence *sequence)
{
    const struct capture *capture = &file->captures.items[sequence->capture];
    return sequence->began_after_loss && (capture->marks_first_packets || capture->overwrote_packets);
}

/* scan.c. The first makes the stream if need be. Both give NULL if memory ran out. */
struct stream *scan_stream(struct scan *scan, const struct sequence *sequence, uint16_t cpu);
struct note *scan_add_note(struct scan *scan, const struct outline *outline, const struct sequence *sequence,
                           const struct packet *packet, struct clock_time time);
bool scan_report(struct scan *scan, enum problem_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* scan_ftrace.c */
bool scan_bundle(struct scan *scan, const struct outline *outline, struct sequence *sequence,
                 const struct packet *packet, const struct bundle_outline *bundle);
bool scan_renames(struct scan *scan, const struct outline *outline);
bool scan_ftrace_stats(struct scan *scan, const struct sequence *sequence, struct span stats);
bool scan_report_losses(struct scan *scan);

/* scan_system.c: any other payload, and a packet's defaults. */
bool scan_payload(struct scan *scan, const struct outline *outline, struct sequence *sequence,
                  const struct packet *packet, struct clock_time time);
bool scan_defaults(struct scan *scan, struct sequence *sequence, struct span defaults);

/* scan_samples.c. The last needs the notes' times to be settled. */
bool scan_timebase(struct scan *scan, struct sequence *sequence, struct span timebase);
bool scan_sample(struct scan *scan, const struct outline *outline, const struct sequence *sequence,
                 const struct packet *packet, struct clock_time time);
bool scan_settle_periods(struct perfetto_file *file);

/* not_read.c. Each kind is reported once, and `what` must be a constant. */
bool scan_not_read(struct scan *scan, const char *what);
bool scan_not_read_in(struct scan *scan, const struct packet *packet);

/* scan_end.c: what needs the whole file. */
bool scan_end(struct scan *scan);

#endif
