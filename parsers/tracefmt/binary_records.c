#include "parsers/base/map.h"
#include "parsers/base/utf8.h"
#include "parsers/tracefmt/payload.h"

#include <stdlib.h>

/* All the formats of a distribution's kernel take a small part of this when they are parsed. */
enum { PARSED_LIMIT = 256 << 20 };
enum { KEPT_LABELS = 1 << 16, KEPT_LABEL_SIZE = 512 };

static bool index_system(struct tracepoints *tracepoints, struct binary *list, bool of_ftrace,
                         struct job *job)
{
    for (uint64_t count = binary_number(list, 4); count && !list->overrun; count--) {
        struct span text = binary_sized(list, 8), rest = text, name;
        uint64_t id;
        if (text.size > FORMAT_TEXT_LIMIT || !format_take_heading(&rest, &name, &id))
            continue;
        if (!VEC_EXTEND(&tracepoints->by_id, id + 1))
            return job_no_memory(job);
        struct format_slot *slot = &tracepoints->by_id.items[id];
        if (!slot->text.size) {
            slot->text = text;
            slot->of_ftrace = of_ftrace;
        }
    }
    return true;
}

static bool index_part(struct tracepoints *tracepoints, const struct tracing_data *data, enum part part,
                       struct job *job)
{
    bool of_ftrace = part == PART_FTRACE_FORMATS;
    struct binary list = {data->parts[part], data->big_endian};
    if (!list.rest.size)
        return true;
    for (uint64_t systems = of_ftrace ? 1 : binary_number(&list, 4); systems && !list.overrun; systems--) {
        if (!of_ftrace)
            binary_string(&list);
        if (!index_system(tracepoints, &list, of_ftrace, job))
            return false;
    }
    tracepoints->whole &= !list.overrun;
    return true;
}

/* Two systems may each have an event of one name. A clash of hashes only costs a query some time. */
static bool find_shared_names(struct tracepoints *tracepoints, struct job *job)
{
    struct map ids = {0};
    struct format_slot *slots = tracepoints->by_id.items;
    for (size_t i = 0; i < tracepoints->by_id.count && job->status == JOB_OK; i++) {
        struct span text = slots[i].text;
        if (!text.size)
            continue;
        struct map_key key = {hash_span(span_take_until(&text, '\n'))};
        uint32_t other = map_get(&ids, key);
        if (other)
            slots[i].shares_name = slots[other - 1].shares_name = true;
        else if (!map_put(&ids, key, (uint32_t)i + 1))
            job_no_memory(job);
    }
    map_free(&ids);
    return job->status == JOB_OK;
}

static bool read_abi(struct abi *abi, const struct tracing_data *data, const char *kind, struct job *job)
{
    struct binary headers = {data->parts[PART_HEADERS], data->big_endian};
    if (!span_equals(binary_string(&headers), SPAN("header_page")))
        return job_fail(job, "the %s header is truncated or corrupt", kind);
    *abi = (struct abi){long_size_of_pages(binary_sized(&headers, 8)), data->big_endian};
    return abi->long_size ||
           job_fail(job, "the %s's ring buffer pages have a layout that is not known", kind);
}

struct tracepoints *tracepoints_open(const struct tracing_data *data, const char *kind,
                                     struct schemas *schemas, name_loader load, void *owner, struct job *job)
{
    struct tracepoints *tracepoints = malloc(sizeof *tracepoints);
    if (!tracepoints) {
        job_no_memory(job);
        return NULL;
    }
    *tracepoints = (struct tracepoints){.whole = true, .schemas = schemas, .lock = PTHREAD_MUTEX_INITIALIZER};
    kernel_names_init(&tracepoints->names, load, owner);
    if (read_abi(&tracepoints->abi, data, kind, job) &&
        index_part(tracepoints, data, PART_FTRACE_FORMATS, job) &&
        index_part(tracepoints, data, PART_EVENT_FORMATS, job) && find_shared_names(tracepoints, job))
        return tracepoints;
    tracepoints_close(tracepoints);
    return NULL;
}

void tracepoints_close(struct tracepoints *tracepoints)
{
    if (!tracepoints)
        return;
    kernel_names_free(&tracepoints->names);
    VEC_FREE(&tracepoints->by_id);
    pthread_mutex_destroy(&tracepoints->lock);
    arena_free(&tracepoints->storage);
    strings_free(&tracepoints->labels);
    free(tracepoints);
}

size_t tracepoints_bytes(struct tracepoints *tracepoints)
{
    pthread_mutex_lock(&tracepoints->lock);
    size_t parsed = tracepoints->storage.bytes + strings_bytes(&tracepoints->labels);
    pthread_mutex_unlock(&tracepoints->lock);
    return sizeof *tracepoints + parsed + VEC_BYTES(&tracepoints->by_id) +
           kernel_names_bytes(&tracepoints->names);
}

bool tracepoints_are_whole(const struct tracepoints *tracepoints)
{
    return tracepoints->whole;
}

struct abi tracepoints_abi(const struct tracepoints *tracepoints)
{
    return tracepoints->abi;
}

struct kernel_names *tracepoints_names(struct tracepoints *tracepoints)
{
    return &tracepoints->names;
}

static bool bind(struct tracepoint *made, struct schemas *schemas, struct job *job)
{
    const struct event_format *format = &made->format;
    bool is_vendor_marker = is_one_of(format->name, MARKER_EVENT " 0");
    made->schema = schemas_get(schemas, is_vendor_marker ? SPAN(MARKER_EVENT) : format->name);
    if (!made->schema)
        return job_no_memory(job);
    made->regular &= !is_vendor_marker && !payload_names_writer(format);
    const struct known_event *type = made->schema->known;
    if (payload_names_writer(format) || (!type && print_fmt_may_be_marker(&made->print))) {
        made->as_marker = schemas_get(schemas, SPAN(MARKER_EVENT));
        if (!made->as_marker)
            return job_no_memory(job);
        type = made->as_marker->known;
    }
    binding_make(&made->binding, format, &made->print, type);
    made->binding.by_printing |= is_vendor_marker || (made->as_marker && format->role != ROLE_PRINT);
    return true;
}

static const struct tracepoint *parse(struct tracepoints *tracepoints, const struct format_slot *slot,
                                      struct job *job)
{
    struct arena *storage = &tracepoints->storage;
    if (storage->bytes > PARSED_LIMIT) {
        job_fail(job, "the formats of the trace's events need more than %d MiB", PARSED_LIMIT >> 20);
        return NULL;
    }
    struct tracepoint *made = arena_alloc(storage, sizeof *made);
    if (!made) {
        job_no_memory(job);
        return NULL;
    }
    *made = (struct tracepoint){.regular = !slot->shares_name};
    if (!format_parse(&made->format, slot->text, slot->of_ftrace, tracepoints->abi, storage, job) ||
        (made->format.role == ROLE_ORDINARY && !print_fmt_parse(&made->print, &made->format, storage, job)))
        return NULL;
    made->ip = format_member(&made->format, SPAN("ip"));
    return bind(made, tracepoints->schemas, job) &&
                   typed_layout_make(&made->typed, &made->format, &made->print, &made->binding, storage, job)
               ? made
               : NULL;
}

const struct tracepoint *tracepoints_parse(struct tracepoints *tracepoints, size_t id, struct job *job)
{
    struct format_slot *slot = &tracepoints->by_id.items[id];
    pthread_mutex_lock(&tracepoints->lock);
    if (slot->text.size && job_continues(job)) {
        slot->parsed = parse(tracepoints, slot, job);
        if (job->status == JOB_OK)
            slot->text.size = 0;
    }
    pthread_mutex_unlock(&tracepoints->lock);
    return slot->parsed;
}

const struct tracepoint *tracepoints_find_again(struct tracepoints *tracepoints, struct span record,
                                                struct job *job)
{
    const struct tracepoint *found = tracepoints_find(tracepoints, record, job);
    if (!found)
        job_fail(job, "the file changed after it was read");
    return found;
}

struct span tracepoints_keep_label(struct tracepoints *tracepoints, struct span text, struct job *job)
{
    struct strings *labels = &tracepoints->labels;
    struct span kept = {0};
    /* The pool would repair invalid text, and a label must not depend on whether there was room for it. */
    if (text.size > KEPT_LABEL_SIZE || utf8_valid_prefix(text) < text.size)
        return kept;
    pthread_mutex_lock(&tracepoints->lock);
    if (labels->texts.count < KEPT_LABELS) {
        string_id id = strings_intern(labels, text);
        if (id != NO_STRING || job_no_memory(job))
            kept = strings_text(labels, id);
    }
    pthread_mutex_unlock(&tracepoints->lock);
    return kept;
}

void tracepoint_reader_init(struct tracepoint_reader *reader, struct tracepoints *tracepoints)
{
    *reader = (struct tracepoint_reader){tracepoints, {&tracepoints->names}};
}

void tracepoint_reader_free(struct tracepoint_reader *reader)
{
    buffer_free(&reader->printed);
}
