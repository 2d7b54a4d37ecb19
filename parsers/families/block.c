/* Block requests, from the thread that queues them, through their issue to the driver, until completion. */
#include "parsers/families/block.h"

#include "parsers/events/family.h"
#include "parsers/families/block_queue.h"

#include <stdio.h>

/* The first four are in every layout that has a handler. */
enum { DEVICE, RWBS, SECTOR, SECTORS, BYTES, ERROR = BYTES, OLD_DEVICE = BYTES, OLD_SECTOR };

/* clang-format off */
#define EXTENT_FIELDS {"dev", FIELD_DEVICE}, {"rwbs", FIELD_WORD}, {"sector", FIELD_INTEGER}, {"nr_sector", FIELD_INTEGER}
/* clang-format on */
#define EXTENT "{dev} {rwbs} {sector} + {nr_sector} "

/* Its class, hint and level, as "be,0,4". */
static void write_priority(struct label *label, uint64_t priority)
{
    static const char *const classes[8] = {"none", "rt", "be", "idle", "0x4", "0x5", "0x6", "invalid"};
    char text[32];
    snprintf(text, sizeof text, "%s,%u,%u", classes[priority >> 13 & 7], (unsigned)(priority >> 3 & 1023),
             (unsigned)(priority & 7));
    label_append(label, text);
}

static const struct label_names priority_names = {.write = write_priority};

static const struct event_layout issue_layout = {
    .fields = {EXTENT_FIELDS,
               {"bytes", FIELD_INTEGER, OPTIONAL},
               {"cmd", FIELD_TEXT, OPTIONAL},
               {"ioprio", FIELD_LABEL, OPTIONAL, .names = &priority_names},
               {"comm", FIELD_TEXT, OPTIONAL}},
    .spellings = {"{dev} {rwbs} {bytes} ({cmd}) {sector} + {nr_sector} [{comm}]",
                  "{dev} {rwbs} {bytes} ({cmd}) {sector} + {nr_sector} {ioprio} [{comm}]"},
};

static const struct event_layout complete_layout = {
    .fields = {EXTENT_FIELDS,
               {"error", FIELD_INTEGER, OPTIONAL, .raw = "error|errors"},
               {"cmd", FIELD_TEXT, OPTIONAL},
               {"ioprio", FIELD_LABEL, OPTIONAL, .names = &priority_names}},
    .spellings = {"{dev} {rwbs} ({cmd}) {sector} + {nr_sector} {ioprio} [{error}]",
                  "{dev} {rwbs} ({cmd}) {sector} + {nr_sector} [{error}]"},
};

static const struct event_layout bio_layout = {
    .fields = {EXTENT_FIELDS, {"comm", FIELD_TEXT, OPTIONAL}},
    .spellings = {EXTENT "[{comm}]"},
};

static const struct event_layout bio_complete_layout = {
    .fields = {EXTENT_FIELDS, {"error", FIELD_INTEGER, OPTIONAL}},
    .spellings = {EXTENT "[{error}]"},
};

static const struct event_layout remap_layout = {
    .fields = {EXTENT_FIELDS,
               {"old_dev", FIELD_DEVICE},
               {"old_sector", FIELD_INTEGER},
               {"nr_bios", FIELD_INTEGER, OPTIONAL}},
    .spellings = {EXTENT "<- ({old_dev}) {old_sector}", EXTENT "<- ({old_dev}) {old_sector} {nr_bios}"},
};

static const struct event_layout split_layout = {
    .fields = {{"dev", FIELD_DEVICE},
               {"rwbs", FIELD_WORD},
               {"sector", FIELD_INTEGER},
               {"new_sector", FIELD_INTEGER},
               {"comm", FIELD_TEXT, OPTIONAL}},
    .spellings = {"{dev} {rwbs} {sector} / {new_sector} [{comm}]"},
};

static const struct event_layout plug_layout = {
    .fields = {{"comm", FIELD_TEXT}, {"nr_rq", FIELD_INTEGER, OPTIONAL}},
    .spellings = {"[{comm}]", "[{comm}] {nr_rq}"},
};

const struct slice_kind block_request = {"block", .args = {{"device", ARG_TEXT},
                                                           {"op", ARG_TEXT},
                                                           {"sector"},
                                                           {"num_sectors"},
                                                           {"bytes"},
                                                           {"rwbs", ARG_TEXT},
                                                           {"error"},
                                                           {"queued_by"},
                                                           {"queue_dur"}}};

enum operation { OP_READ, OP_WRITE, OP_DISCARD, OP_FLUSH, OP_NONE, OP_UNKNOWN, OP_ZONE_APPEND };

static const char *const operation_names[] = {"read", "write",   "discard", "flush",
                                              "none", "unknown", "unknown"};

/* What an rwbs string means. */
struct rwbs {
    string_id text, name, operation_name;
    enum operation operation;
    bool flush_first, fua;
};

enum { KNOWN_RWBS = 64, RECENT_REQUESTS = 16 };

struct block_state {
    struct rwbs known[KNOWN_RWBS]; /* a cache, by string id */
    row_id completed[RECENT_REQUESTS];
    size_t completed_count;
    struct block_queue queue;
    struct map flush_after; /* the requests, by id, whose FUA the device lacks: a flush will follow them */
};

static enum operation take_operation(struct span *letters)
{
    static const struct {
        const char *letters;
        enum operation operation;
    } operations[] = {
        {"R", OP_READ},     {"WZ", OP_WRITE},       {"W", OP_WRITE},    {"DE", OP_DISCARD},
        {"D", OP_DISCARD},  {"F", OP_FLUSH},        {"N", OP_NONE},     {"ZRA", OP_UNKNOWN},
        {"ZR", OP_UNKNOWN}, {"ZA", OP_ZONE_APPEND}, {"ZF", OP_UNKNOWN},
    };
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (span_take(letters, span_of(operations[i].letters)))
            return operations[i].operation;
    }
    return OP_UNKNOWN;
}

/* The letters are positional: an F before the operation is a flush, and one after it is FUA. */
static struct rwbs read_rwbs(const struct scope *scope, struct span letters)
{
    struct trace *trace = scope->trace;
    string_id text = trace_intern(trace, letters);
    struct rwbs *rwbs = &((struct block_state *)scope->state)->known[text % KNOWN_RWBS];
    if (rwbs->text == text)
        return *rwbs;
    bool flush_first =
        letters.size > 1 && letters.at[0] == 'F' && span_find_char(SPAN("RWDFNZ"), letters.at[1]);
    letters = span_skip(letters, flush_first);
    enum operation operation = take_operation(&letters);
    *rwbs = (struct rwbs){
        .text = text,
        .operation = operation,
        .flush_first = flush_first,
        .fua = span_find_char(letters, 'F'),
        .operation_name = trace_intern(trace, span_of(operation_names[operation])),
        .name = trace_intern_format(
            trace, "%s%s%s%s%s%s", operation_names[operation],
            flush_first && operation != OP_FLUSH ? " flush" : "", span_find_char(letters, 'F') ? " fua" : "",
            span_find_char(letters, 'A') ? " ahead" : "", span_find_char(letters, 'S') ? " sync" : "",
            span_find_char(letters, 'M') ? " meta" : ""),
    };
    return *rwbs;
}

/* A request without a position prints 0 when it is issued, and all ones when it completes. */
static uint64_t sector_of(const struct event *event)
{
    int64_t sector = event_number(event, SECTOR);
    bool may_be_32_bits =
        !event_number(event, SECTORS) || span_starts_with(event_text(event, RWBS), SPAN("N"));
    return sector == -1 || (sector == UINT32_MAX && may_be_32_bits) ? 0 : (uint64_t)sector;
}

static uint64_t stream_of(int64_t device, enum operation operation)
{
    return (uint64_t)device << 8 | operation;
}

static struct async_key key_of(const struct event *event, enum operation operation)
{
    uint64_t sector = operation == OP_FLUSH ? 0 : sector_of(event);
    bool ambiguous =
        operation == OP_FLUSH || operation == OP_ZONE_APPEND || (operation == OP_NONE && !sector);
    return (struct async_key){&block_request, stream_of(event_number(event, DEVICE), operation), sector,
                              ambiguous};
}

/* What has no sectors is given one, by which it is found. */
static struct extent extent_of(const struct event *event, enum operation operation)
{
    struct async_key key = key_of(event, operation);
    uint32_t sectors = operation == OP_FLUSH ? 0 : (uint32_t)event_number(event, SECTORS);
    return (struct extent){key.a, key.b, key.b + (sectors ? sectors : 1)};
}

static bool moves_data(enum operation operation)
{
    return operation == OP_READ || operation == OP_WRITE || operation == OP_DISCARD;
}

/* The block layer's own workers, named like kworker/2:1H, insert and issue what other threads have queued. */
static row_id queuing_thread(const struct scope *scope, const struct event *event, enum block_stage stage)
{
    enum { COMM = 7 };
    const struct thread *thread = acting_thread(scope, event);
    struct span name = stage >= INSERTED && event_has(event, COMM) ? event_text(event, COMM) : SPAN("");
    return !thread || (span_starts_with(name, SPAN("kworker/")) && span_ends_with(name, SPAN("H")))
               ? 0
               : thread->utid;
}

/* Moves I/O on to a stage. It keeps the origin that it has from an earlier one. */
static void advance(const struct scope *scope, struct extent extent, enum block_stage stage,
                    struct origin origin)
{
    struct block_queue *queue = &((struct block_state *)scope->state)->queue;
    struct origin earlier = block_queue_take(scope->trace, queue, extent, stage, scope->thread->utid);
    block_queue_add(scope->trace, queue, extent, stage, earlier.ts == NO_TIME ? origin : earlier);
}

/* One flush serves all who ask for it before its issue, and belongs to the first. */
static void ask_for_flush(const struct scope *scope, const struct event *event, row_id utid)
{
    struct block_queue *queue = &((struct block_state *)scope->state)->queue;
    struct extent flush = extent_of(event, OP_FLUSH);
    struct origin first = block_queue_take(scope->trace, queue, flush, ISSUED, utid);
    block_queue_add(scope->trace, queue, flush, INSERTED,
                    first.ts == NO_TIME ? (struct origin){event->ts, utid} : first);
}

static bool on_queue(const struct scope *scope, const struct event *event)
{
    struct rwbs rwbs = read_rwbs(scope, event_text(event, RWBS));
    row_id utid = queuing_thread(scope, event, scope->variant);
    if (rwbs.flush_first || rwbs.operation == OP_FLUSH)
        ask_for_flush(scope, event, utid);
    if (rwbs.operation != OP_FLUSH && (event_number(event, SECTORS) || !moves_data(rwbs.operation)))
        advance(scope, extent_of(event, rwbs.operation), scope->variant,
                (struct origin){event->ts, utid, .fua = rwbs.fua});
    return true;
}

/* A stacked device, such as an encrypted one, hands I/O down, perhaps from a thread of its own. I/O for a
 * partition is remapped once more, and waits under the name of the whole disk. */
static bool on_remap(const struct scope *scope, const struct event *event)
{
    struct block_queue *queue = &((struct block_state *)scope->state)->queue;
    enum operation operation = read_rwbs(scope, event_text(event, RWBS)).operation;
    struct extent to = extent_of(event, operation);
    uint64_t start = (uint64_t)event_number(event, OLD_SECTOR);
    struct extent from = {stream_of(event_number(event, OLD_DEVICE), operation), start,
                          start + to.end - to.start};
    if (!event_number(event, SECTORS))
        return true;
    struct origin origin = block_queue_take(scope->trace, queue, from, ISSUED, scope->thread->utid);
    from.stream = to.stream;
    if (origin.ts == NO_TIME)
        origin = block_queue_take(scope->trace, queue, from, BIO_QUEUED, scope->thread->utid);
    if (origin.ts != NO_TIME)
        block_queue_add(scope->trace, queue, to, REMAPPED, origin);
    return true;
}

/* Old kernels print 0 for the bytes of a file system's request. */
static int64_t bytes_of(const struct event *event)
{
    int64_t bytes = event_has(event, BYTES) ? event_number(event, BYTES) : 0;
    return bytes ? bytes : (int64_t)(uint32_t)event_number(event, SECTORS) * 512;
}

static row_id id_of(const struct trace *trace, const struct slice *slice)
{
    return (row_id)(slice - trace->async.rows.items) + 1;
}

static uint64_t end_sector(const struct trace *trace, const struct slice *slice)
{
    return (uint64_t)slice_number(trace, slice, BLOCK_SECTOR) +
           (uint64_t)slice_number(trace, slice, BLOCK_SECTORS);
}

/* While it waited again, more may have been merged into it at either end. */
static void issue_again(struct trace *trace, struct slice *slice, struct extent extent)
{
    uint64_t start = (uint64_t)slice_number(trace, slice, BLOCK_SECTOR), end = end_sector(trace, slice);
    if (start == end || (extent.start >= start && extent.end <= end))
        return;
    start = extent.start < start ? extent.start : start;
    uint32_t sectors = (uint32_t)((extent.end > end ? extent.end : end) - start);
    slice_set_number(trace, slice, BLOCK_SECTOR, (int64_t)start);
    slice_set_number(trace, slice, BLOCK_SECTORS, sectors);
    slice_set_number(trace, slice, BLOCK_BYTES, (int64_t)sectors * 512);
}

static bool on_issue(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct block_state *state = scope->state;
    if (!event_has(event, DEVICE))
        return false;
    struct rwbs rwbs = read_rwbs(scope, event_text(event, RWBS));
    struct async_key key = key_of(event, rwbs.operation);
    struct extent extent = extent_of(event, rwbs.operation);
    struct origin origin = block_queue_take(trace, &state->queue, extent, ISSUED, scope->thread->utid);
    if (origin.requeued) {
        issue_again(trace, ROW(trace->async.rows, origin.requeued), extent);
        async_put_back(trace, key, ROW(trace->async.rows, origin.requeued));
        return true;
    }
    string_id device = device_name(trace, event_number(event, DEVICE));
    struct slice *slice = async_begin(trace, key, scope->thread, scope->cpu, rwbs.name, device);
    slice_set_number(trace, slice, BLOCK_DEVICE, device);
    slice_set_number(trace, slice, BLOCK_OP, rwbs.operation_name);
    slice_set_number(trace, slice, BLOCK_SECTOR, (int64_t)sector_of(event));
    copy_field(scope, slice, BLOCK_SECTORS, event, SECTORS);
    slice_set_number(trace, slice, BLOCK_BYTES, bytes_of(event));
    slice_set_number(trace, slice, BLOCK_RWBS, rwbs.text);
    if (origin.ts == NO_TIME)
        origin.utid = queuing_thread(scope, event, ISSUED);
    else
        slice_set_number(trace, slice, BLOCK_QUEUE_DUR, event->ts - origin.ts);
    if (origin.utid)
        slice_set_number(trace, slice, BLOCK_QUEUED_BY, origin.utid);
    if (origin.fua && !rwbs.fua)
        trace_check(trace, map_put(&state->flush_after, (struct map_key){trace->async.rows.count}, 1));
    return true;
}

/* It goes back to the I/O scheduler. Its origin is older than that of anything that is merged with it. */
static bool on_requeue(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    enum operation operation = read_rwbs(scope, event_text(event, RWBS)).operation;
    struct slice *slice = async_take(trace, key_of(event, operation), scope->cpu);
    if (slice)
        block_queue_add(trace, &((struct block_state *)scope->state)->queue, extent_of(event, operation),
                        ACCOUNTED, (struct origin){0, .requeued = id_of(trace, slice)});
    return true;
}

/* Before 3.15 each partial completion counts all that remained, so the first looked like the last. */
static struct slice *find_completed_early(const struct scope *scope, const struct event *event,
                                          struct rwbs rwbs)
{
    struct trace *trace = scope->trace;
    const struct block_state *state = scope->state;
    string_id device = device_name(trace, event_number(event, DEVICE));
    for (size_t age = 1; age <= RECENT_REQUESTS && age <= state->completed_count; age++) {
        struct slice *slice =
            ROW(trace->async.rows, state->completed[(state->completed_count - age) % RECENT_REQUESTS]);
        if (slice->track == device && slice_number(trace, slice, BLOCK_OP) == rwbs.operation_name &&
            (uint64_t)slice_number(trace, slice, BLOCK_SECTOR) < sector_of(event) &&
            end_sector(trace, slice) == sector_of(event) + (uint64_t)event_number(event, SECTORS))
            return slice;
    }
    return NULL;
}

/* A zone append is issued to its zone's start, and completes where the drive put it. A zone's size is a power
 * of two. Kernels that have no letters for it print N. */
static struct slice *take_zone_append(const struct scope *scope, struct async_key key,
                                      enum operation operation)
{
    if (operation != OP_ZONE_APPEND && operation != OP_NONE)
        return NULL;
    struct slice *slice = NULL;
    while (key.b && !slice) {
        key.b &= key.b - 1;
        slice = async_peek(scope->trace, key, scope->cpu);
    }
    return slice && slice_number(scope->trace, slice, BLOCK_SECTORS)
               ? async_take(scope->trace, key, scope->cpu)
               : NULL;
}

/* SCSI completes nothing of a command that failed, and then retries it or fails the rest. And an empty flush
 * completes as a write of nothing to sector 0. */
static bool awaits_sectors(const struct scope *scope, struct async_key key)
{
    const struct slice *slice = async_peek(scope->trace, key, scope->cpu);
    return slice && slice_number(scope->trace, slice, BLOCK_SECTORS);
}

static bool on_complete(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct block_state *state = scope->state;
    struct rwbs rwbs = read_rwbs(scope, event_text(event, RWBS));
    struct async_key key = key_of(event, rwbs.operation);
    uint64_t sectors = (uint64_t)event_number(event, SECTORS);
    if (!sectors && moves_data(rwbs.operation) && awaits_sectors(scope, key))
        return true;
    struct slice *slice = async_take(trace, key, scope->cpu);
    bool appended = rwbs.operation == OP_ZONE_APPEND;
    if (!slice && sectors && !appended)
        slice = find_completed_early(scope, event, rwbs);
    if (!slice && sectors) {
        slice = take_zone_append(scope, key, rwbs.operation);
        appended = true;
    }
    if (!slice)
        return !sectors || unmatched_end(scope, event);

    if (event_has(event, ERROR) && !slice_number(trace, slice, BLOCK_ERROR))
        slice_set_number(trace, slice, BLOCK_ERROR, (int32_t)event_number(event, ERROR));
    key.b += sectors;
    if (sectors && !appended && key.b < end_sector(trace, slice)) {
        async_put_back(trace, key, slice);
        return true;
    }
    async_close(trace, slice, acting_thread(scope, event));
    state->completed[state->completed_count++ % RECENT_REQUESTS] = id_of(trace, slice);
    struct map_key request = {id_of(trace, slice)};
    if (map_get(&state->flush_after, request)) {
        map_remove(&state->flush_after, request);
        ask_for_flush(scope, event, (row_id)slice_number(trace, slice, BLOCK_QUEUED_BY));
    }
    return true;
}

/* The family knows these events only for their columns, since they print no keys. */
static bool pass_over(const struct scope *scope, const struct event *event)
{
    (void)scope, (void)event;
    return true;
}

static void release(void *state)
{
    block_queue_clear(&((struct block_state *)state)->queue);
    map_free(&((struct block_state *)state)->flush_after);
}

/* What was waiting may have been issued unseen. */
static void gap(struct trace *trace, void *state, struct cpu *cpu)
{
    (void)trace, (void)cpu;
    release(state);
}

static const struct event_type events[] = {
    {"block_bio_remap", &remap_layout, on_remap},
    {"block_bio_queue", &bio_layout, on_queue, BIO_QUEUED},
    {"block_getrq", &bio_layout, on_queue, REQUEST_MADE},
    {"block_io_start", &issue_layout, on_queue, ACCOUNTED},
    {"block_rq_insert", &issue_layout, on_queue, INSERTED},
    {"block_rq_issue", &issue_layout, on_issue},
    {"block_rq_requeue", &complete_layout, on_requeue},
    {"block_rq_complete", &complete_layout, on_complete},
    {"block_bio_backmerge", &bio_layout, pass_over},
    {"block_bio_frontmerge", &bio_layout, pass_over},
    {"block_bio_bounce", &bio_layout, pass_over},
    {"block_bio_complete", &bio_complete_layout, pass_over},
    {"block_split", &split_layout, pass_over},
    {"block_plug", &plug_layout, pass_over},
    {"block_unplug", &plug_layout, pass_over},
    {"block_rq_merge", &issue_layout, pass_over},
    {"block_rq_remap", &remap_layout, pass_over},
    {"block_rq_error", &complete_layout, pass_over},
    {"block_io_done", &issue_layout, pass_over},
    {0},
};

const struct event_family block_family = {events, .state_size = sizeof(struct block_state), .gap = gap,
                                          .release = release};
