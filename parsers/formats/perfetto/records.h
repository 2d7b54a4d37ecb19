/* Turns the packets of a block into records. */
#ifndef FTRACE_PERFETTO_RECORDS_H
#define FTRACE_PERFETTO_RECORDS_H

#include "parsers/formats/perfetto/file.h"
#include "parsers/formats/perfetto/recent_events.h"
#include "parsers/input/decompress.h"

enum { RECENT_LABELS = 128, RECENT_DATA_SCHEMAS = 32 };

struct perfetto_reader {
    struct reader base;
    struct decompressor decompressor;
    struct buffer spare, text;
    struct values values;

    /* For the block at hand. */
    struct batch *batch;
    struct wanted wanted;
    struct recent_label {
        const struct bound_field *field;
        uint64_t number;
        uint16_t present, present_after; /* the event's, without the label and with it */
        uint8_t dialect;
        struct span text;
    } labels[RECENT_LABELS];
    struct recent_events recent;

    /* For the bundle at hand. */
    uint32_t generation;
    VEC(struct span) task_names;
    VEC(struct described_event {
        uint32_t number;
        const struct event_kind *kind;
    })
    described;
    struct map described_positions;

    struct kind_cache kinds;
    struct {
        const char *name;
        const struct schema *schema;
    } data_schemas[RECENT_DATA_SCHEMAS];
};

static inline struct perfetto_file *file_of(const struct perfetto_reader *reader)
{
    return (struct perfetto_file *)reader->base.file;
}

/* How reading a payload went. The records before any damage have been added. */
enum outcome { READ_WHOLE, READ_DAMAGED, READ_NO_MEMORY };

enum outcome read_bundle(struct perfetto_reader *reader, const struct note *note, struct span payload);
enum outcome read_track_event(struct perfetto_reader *reader, const struct note *note, struct span payload);
enum outcome read_track_owner(struct perfetto_reader *reader, const struct note *note, struct span payload);
enum outcome read_counters(struct perfetto_reader *reader, const struct note *note, struct span payload);
enum outcome read_system_packet(struct perfetto_reader *reader, const struct note *note, struct span payload);

/* These add a RECORD_DATA with no field yet, or give NULL if memory ran out. The name must be a constant. */
struct event *add_data(struct batch *batch, const struct schema *schema, int64_t ts);
struct event *add_named_data(struct perfetto_reader *reader, const char *name, int64_t ts);

static inline void set_number(struct event *record, int field, int64_t number)
{
    record->fields[field].number = number;
    record->present |= (uint16_t)(1U << field);
}

/* An empty text is absent. */
static inline void set_text(struct event *record, int field, struct span text)
{
    record->fields[field].text = text;
    record->present |= (uint16_t)((text.size > 0) << field);
}

/* Sets a field to a copy of the reader's `text`. False if memory ran out. */
bool set_built_text(struct perfetto_reader *reader, struct event *record, int field);

#endif
