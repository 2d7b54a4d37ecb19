/* Block requests, from issue to the driver until completion. */
#include "parsers/events/family.h"

#include <stdio.h>

enum { DEVICE, RWBS, SECTOR, SECTORS, BYTES, ERROR = BYTES };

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
    .fields = {{"dev", FIELD_DEVICE},
               {"rwbs", FIELD_WORD},
               {"sector", FIELD_INTEGER},
               {"nr_sector", FIELD_INTEGER},
               {"bytes", FIELD_INTEGER, OPTIONAL},
               {"cmd", FIELD_TEXT, OPTIONAL},
               {"ioprio", FIELD_LABEL, OPTIONAL, .names = &priority_names},
               {"comm", FIELD_TEXT, OPTIONAL}},
    .spellings = {"{dev} {rwbs} {bytes} ({cmd}) {sector} + {nr_sector} [{comm}]",
                  "{dev} {rwbs} {bytes} ({cmd}) {sector} + {nr_sector} {ioprio} [{comm}]"},
};

static const struct event_layout complete_layout = {
    .fields = {{"dev", FIELD_DEVICE},
               {"rwbs", FIELD_WORD},
               {"sector", FIELD_INTEGER},
               {"nr_sector", FIELD_INTEGER},
               {"error", FIELD_INTEGER, OPTIONAL, .raw = "error|errors"},
               {"cmd", FIELD_TEXT, OPTIONAL},
               {"ioprio", FIELD_LABEL, OPTIONAL, .names = &priority_names}},
    .spellings = {"{dev} {rwbs} ({cmd}) {sector} + {nr_sector} {ioprio} [{error}]",
                  "{dev} {rwbs} ({cmd}) {sector} + {nr_sector} [{error}]"},
};

enum { ARG_DEVICE, ARG_OP, ARG_SECTOR, ARG_SECTORS, ARG_BYTES, ARG_RWBS, ARG_ERROR };

static const struct slice_kind request = {"block", .args = {{"device", ARG_TEXT},
                                                            {"op", ARG_TEXT},
                                                            {"sector"},
                                                            {"num_sectors"},
                                                            {"bytes"},
                                                            {"rwbs", ARG_TEXT},
                                                            {"error"}}};

enum operation { OP_READ, OP_WRITE, OP_DISCARD, OP_FLUSH, OP_NONE, OP_UNKNOWN, OP_ZONE_APPEND };

static const char *const operation_names[] = {"read", "write",   "discard", "flush",
                                              "none", "unknown", "unknown"};

/* What an rwbs string means. */
struct rwbs {
    string_id text, name, operation_name;
    enum operation operation;
};

enum { KNOWN_RWBS = 64, RECENT_REQUESTS = 16 };

struct block_state {
    struct rwbs known[KNOWN_RWBS]; /* a cache, by string id */
    row_id completed[RECENT_REQUESTS];
    size_t completed_count;
    bool any_requeued;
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
        .operation_name = trace_intern(trace, span_of(operation_names[operation])),
        .name = trace_intern_format(
            trace, "%s%s%s%s%s%s", operation_names[operation],
            flush_first && operation != OP_FLUSH ? " flush" : "", span_find_char(letters, 'F') ? " fua" : "",
            span_find_char(letters, 'A') ? " ahead" : "", span_find_char(letters, 'S') ? " sync" : "",
            span_find_char(letters, 'M') ? " meta" : ""),
    };
    return *rwbs;
}

enum place { IN_DRIVER, REQUEUED };

/* A request without a position prints 0 when it is issued, and all ones when it completes. */
static uint64_t sector_of(const struct event *event)
{
    int64_t sector = event_number(event, SECTOR);
    bool may_be_32_bits =
        !event_number(event, SECTORS) || span_starts_with(event_text(event, RWBS), SPAN("N"));
    return sector == -1 || (sector == UINT32_MAX && may_be_32_bits) ? 0 : (uint64_t)sector;
}

static struct async_key key_of(const struct event *event, enum operation operation, enum place place)
{
    uint64_t identity = (uint64_t)event_number(event, DEVICE) << 8 | operation << 1 | place;
    uint64_t sector = operation == OP_FLUSH ? 0 : sector_of(event);
    bool ambiguous =
        operation == OP_FLUSH || operation == OP_ZONE_APPEND || (operation == OP_NONE && !sector);
    return (struct async_key){&request, identity, sector, ambiguous};
}

/* Old kernels print 0 for the bytes of a file system's request. */
static int64_t bytes_of(const struct event *event)
{
    int64_t bytes = event_has(event, BYTES) ? event_number(event, BYTES) : 0;
    return bytes ? bytes : (int64_t)(uint32_t)event_number(event, SECTORS) * 512;
}

static bool move_request(const struct scope *scope, const struct event *event, enum place from, enum place to)
{
    enum operation operation = read_rwbs(scope, event_text(event, RWBS)).operation;
    struct slice *slice = async_take(scope->trace, key_of(event, operation, from), scope->cpu);
    if (slice)
        async_put_back(scope->trace, key_of(event, operation, to), slice);
    return slice != NULL;
}

static bool on_issue(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    if (!event_has(event, DEVICE))
        return false;
    if (((struct block_state *)scope->state)->any_requeued && move_request(scope, event, REQUEUED, IN_DRIVER))
        return true;
    struct rwbs rwbs = read_rwbs(scope, event_text(event, RWBS));
    string_id device = device_name(trace, event_number(event, DEVICE));
    struct slice *slice = async_begin(trace, key_of(event, rwbs.operation, IN_DRIVER), scope->thread,
                                      scope->cpu, rwbs.name, device);
    slice_set_number(trace, slice, ARG_DEVICE, device);
    slice_set_number(trace, slice, ARG_OP, rwbs.operation_name);
    slice_set_number(trace, slice, ARG_SECTOR, (int64_t)sector_of(event));
    copy_field(scope, slice, ARG_SECTORS, event, SECTORS);
    slice_set_number(trace, slice, ARG_BYTES, bytes_of(event));
    slice_set_number(trace, slice, ARG_RWBS, rwbs.text);
    return true;
}

static bool on_requeue(const struct scope *scope, const struct event *event)
{
    ((struct block_state *)scope->state)->any_requeued |= move_request(scope, event, IN_DRIVER, REQUEUED);
    return true;
}

static uint64_t end_sector(const struct trace *trace, const struct slice *slice)
{
    return (uint64_t)slice_number(trace, slice, ARG_SECTOR) +
           (uint64_t)slice_number(trace, slice, ARG_SECTORS);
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
        if (slice->track == device && slice_number(trace, slice, ARG_OP) == rwbs.operation_name &&
            (uint64_t)slice_number(trace, slice, ARG_SECTOR) < sector_of(event) &&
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
    return slice && slice_number(scope->trace, slice, ARG_SECTORS) ? async_take(scope->trace, key, scope->cpu)
                                                                   : NULL;
}

static bool moves_data(enum operation operation)
{
    return operation == OP_READ || operation == OP_WRITE || operation == OP_DISCARD;
}

/* SCSI completes nothing of a command that failed, and then retries it or fails the rest. And an empty flush
 * completes as a write of nothing to sector 0. */
static bool awaits_sectors(const struct scope *scope, struct async_key key)
{
    const struct slice *slice = async_peek(scope->trace, key, scope->cpu);
    return slice && slice_number(scope->trace, slice, ARG_SECTORS);
}

static bool on_complete(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct block_state *state = scope->state;
    struct rwbs rwbs = read_rwbs(scope, event_text(event, RWBS));
    struct async_key key = key_of(event, rwbs.operation, IN_DRIVER);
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

    if (event_has(event, ERROR) && !slice_number(trace, slice, ARG_ERROR))
        slice_set_number(trace, slice, ARG_ERROR, (int32_t)event_number(event, ERROR));
    key.b += sectors;
    if (sectors && !appended && key.b < end_sector(trace, slice)) {
        async_put_back(trace, key, slice);
        return true;
    }
    async_close(trace, slice, acting_thread(scope, event));
    state->completed[state->completed_count++ % RECENT_REQUESTS] =
        (row_id)(slice - trace->async.rows.items) + 1;
    return true;
}

/* A request's slice starts when it is issued. The family knows this event for its columns, since it prints no
 * keys. */
static bool on_insert(const struct scope *scope, const struct event *event)
{
    (void)scope, (void)event;
    return true;
}

static const struct event_type events[] = {
    {"block_rq_insert", &issue_layout, on_insert},
    {"block_rq_issue", &issue_layout, on_issue},
    {"block_rq_requeue", &complete_layout, on_requeue},
    {"block_rq_complete", &complete_layout, on_complete},
    {0},
};

const struct event_family block_family = {events, .state_size = sizeof(struct block_state)};
