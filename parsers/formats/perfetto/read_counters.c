/* Turns into records the counters that Perfetto polls. */
#include "parsers/events/data_records.h"
#include "parsers/formats/perfetto/counter_names.h"
#include "parsers/formats/perfetto/items.h"
#include "parsers/formats/perfetto/messages.h"

#include <inttypes.h>
#include <math.h>

enum { MEMINFO = 1, VMSTAT, PRESSURE = 14 };

static struct event *add_reading(const struct item *item, const char *record_name, const char *name,
                                 uint64_t value)
{
    struct event *record = add_named_data(item->reader, record_name, item->note->ts);
    if (record) {
        set_text(record, READING_NAME, span_of(name));
        set_number(record, READING_VALUE, (int64_t)value);
    }
    return record;
}

static bool read_system_counter(const struct item *item)
{
    enum { KEY = 1, VALUE };
    static const char *const pressures[] = {NULL,      "cpu some",    "cpu full",   "io some",
                                            "io full", "memory some", "memory full"};
    uint64_t key = message_number(&item->fields, KEY), value = message_number(&item->fields, VALUE);
    if (!message_has_number(&item->fields, VALUE))
        return true;
    if (item->number == MEMINFO && meminfo_name(key))
        return add_reading(item, MEMINFO_RECORD, meminfo_name(key), value * 1024);
    if (item->number == VMSTAT && vmstat_name(key))
        return add_reading(item, VMSTAT_RECORD, vmstat_name(key), value);
    if (item->number == PRESSURE && key && key < COUNT_OF(pressures))
        return add_reading(item, PRESSURE_RECORD, pressures[key], value);
    return true;
}

static bool read_process_counters(const struct item *item)
{
    enum { PID = 1, OOM_SCORE = 10 };
    static const char *const names[] = {[2] = "virtual_size", "rss",  "rss_anon", "rss_file",
                                        "rss_shmem",          "swap", "locked",   "high_water",
                                        "oom_score_adj"};
    for (unsigned i = PID + 1; i < COUNT_OF(names); i++) {
        if (!message_has_number(&item->fields, i))
            continue;
        uint64_t value = message_number(&item->fields, i) * (i == OOM_SCORE ? 1 : 1024);
        struct event *record = add_reading(item, PROCESS_STAT_RECORD, names[i], value);
        if (!record)
            return false;
        record->pid = task_in(&item->fields, PID);
    }
    return true;
}

static bool read_power_rail(const struct item *item)
{
    struct perfetto_reader *reader = item->reader;
    const struct perfetto_file *file = file_of(reader);
    if (!message_has_number(&item->fields, RAIL_ENERGY))
        return true;
    struct map_key rail = {message_number(&item->fields, RAIL_NUMBER),
                           file->sequences.items[item->note->sequence].capture};
    struct span name = kept_text(file, map_get(&file->rail_names, rail));
    struct event *record =
        add_reading(item, POWER_RAIL_RECORD, name.at, message_number(&item->fields, RAIL_ENERGY));
    if (!record)
        return false;
    int64_t measured = rail_time(&item->fields);
    if (is_valid_time(measured) && imaxabs(measured - record->ts) <= MAX_RAIL_DELAY)
        record->ts = measured;
    if (name.size)
        return true;
    buffer_clear(&reader->text);
    buffer_printf(&reader->text, "rail %" PRIu64, rail.a);
    return set_built_text(reader, record, READING_NAME);
}

/* A battery has a name only if there are several. */
static bool read_battery(const struct item *item)
{
    enum { CAPACITY = 2, NAME = 5 };
    static const char *const names[] = {NULL, "charge_uah", "capacity_pct", "current_ua", "current_avg_ua",
                                        NULL, "energy_uwh", "voltage_uv"};
    struct buffer *text = &item->reader->text;
    for (unsigned i = 0; i < COUNT_OF(names); i++) {
        float percent = float_of_bits(message_number(&item->fields, i));
        if (!names[i] || !message_has_number(&item->fields, i) || (i == CAPACITY && !isfinite(percent)))
            continue;
        buffer_clear(text);
        buffer_append(text, message_bytes(&item->fields, NAME));
        buffer_printf(text, text->size ? ".%s" : "%s", names[i]);
        struct event *record = add_reading(item, BATTERY_RECORD, "", message_number(&item->fields, i));
        if (!record || !set_built_text(item->reader, record, READING_NAME))
            return false;
        if (i == CAPACITY)
            set_number(record, READING_REAL, bits_of_real(percent));
    }
    return true;
}

enum outcome read_counters(struct perfetto_reader *reader, const struct note *note, struct span payload)
{
    struct item item = {reader, note, 0, payload};
    switch (note->kind) {
    case PAYLOAD_SYSTEM_STATS:
        return read_items(&item, 1 << MEMINFO | 1 << VMSTAT | 1 << PRESSURE, read_system_counter);
    case PAYLOAD_PROCESS_STATS:
        return read_items(&item, 1 << POLLED_PROCESS, read_process_counters);
    case PAYLOAD_POWER_RAILS:
        return read_items(&item, 1 << RAIL_READING, read_power_rail);
    default:
        return read_item(&item, read_battery);
    }
}
