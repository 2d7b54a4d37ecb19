#include "ext/tracepoints/event_pairing.h"

#include "parsers/base/bisect.h"
#include "parsers/base/sort.h"

#include <math.h>

enum { EVENTS_BETWEEN_CHECKS = 4096 };

/* Stands between a key's values while they are compared, since they may hold commas. */
#define SEPARATOR "\x1f"

/* One side's events, to be taken in time order. */
struct event_queue {
    const struct span_side *side;
    struct contents contents;
    VEC(uint32_t) order; /* empty if the rows are in time order */
    size_t taken;
};

struct sweep {
    struct pairing *pairing;
    const struct trace *trace;
    struct event_queue begins, ends;
    VEC(uint32_t) latest_open; /* by key */
    struct buffer text;
    bool failed;
};

static int64_t ts_at(const void *side, size_t position)
{
    return ((const struct span_side *)side)->rows->rows.items[position].entry.ts;
}

static bool start_queue(struct event_queue *queue, const struct span_side *side, const struct trace *trace,
                        struct job *job)
{
    *queue = (struct event_queue){side, {.table = &side->rows->description->table, .trace = trace}};
    event_rows_show(side->rows, &queue->contents);
    return queue->contents.in_time_order ||
           (VEC_EXTEND(&queue->order, queue->contents.count) &&
            sort_positions(queue->order.items, queue->contents.count, ts_at, side, job));
}

static size_t next_place(const struct event_queue *queue)
{
    return queue->order.count ? queue->order.items[queue->taken] : queue->taken;
}

static struct record_key key_of_entry(const struct directory_entry *entry)
{
    return (struct record_key){entry->ts, entry->locator};
}

static struct record_key next_key(const struct event_queue *queue)
{
    return queue->taken < queue->contents.count
               ? key_of_entry(contents_row(&queue->contents, next_place(queue)))
               : AFTER_ALL_RECORDS;
}

static void append_real(struct buffer *text, double real)
{
    char digits[32];
    if (fabs(real) < 0x1p63 && real == trunc(real))
        buffer_append_integer(text, (int64_t)real);
    else
        buffer_append(text, span_of(sqlite3_snprintf(sizeof digits, digits, "%.15g", real)));
}

/* One odd value, such as "(null)", makes a column text, in which 16 is still "0x10". */
static void append_as_number(struct buffer *text, struct span printed)
{
    struct value value = text_value(printed);
    int64_t integer;
    enum value_class class = classify_value(&value, &integer);
    if (class == CLASS_INTEGER || class == CLASS_ANY_INTEGER)
        buffer_append_integer(text, integer);
    else
        buffer_append(text, printed);
}

/* Values are compared as text, so that a number matches whatever type its column has. */
static bool append_value(struct buffer *text, const struct contents *contents, const struct column *column,
                         size_t place, bool meets_numbers)
{
    int64_t key = column_key(column, contents, place);
    if (key == NULL_KEY)
        return false;
    /* A block request without a position, such as a flush, is issued at sector 0 and completes at -1. */
    if (key == -1 && strcmp(column->name, "sector") == 0 &&
        strcmp(contents->table->name, "block_rq_complete") == 0)
        key = 0;
    if (column->type == COLUMN_REAL)
        append_real(text, real_from_key(key));
    else if (column->type == COLUMN_COMPUTED_NUMBER)
        buffer_append(text, strings_text(contents->own_strings, (string_id)key));
    else if (column_is_text(column) && meets_numbers)
        append_as_number(text, column_text(column, contents, key));
    else if (column_is_text(column))
        buffer_append(text, column_text(column, contents, key));
    else
        buffer_append_integer(text, key);
    return true;
}

static row_id utid_at(const struct event_queue *queue, size_t place)
{
    int64_t utid = get_event_utid(&queue->contents, contents_row(&queue->contents, place));
    return utid == NULL_KEY ? 0 : (row_id)utid;
}

/* A thread, or a text in `keys`; 0 if it is NULL, or an end's that no begin has had. */
static uint32_t pairing_key(struct sweep *sweep, const struct event_queue *queue, size_t place)
{
    if (!queue->side->key_count)
        return utid_at(queue, place);
    const struct span_side *other = queue == &sweep->ends ? sweep->begins.side : sweep->ends.side;
    buffer_clear(&sweep->text);
    for (size_t i = 0; i < queue->side->key_count; i++) {
        buffer_append(&sweep->text, i ? SPAN(SEPARATOR) : SPAN(""));
        bool meets_numbers = i < other->key_count && !column_is_text(other->key[i]);
        if (!append_value(&sweep->text, &queue->contents, queue->side->key[i], place, meets_numbers))
            return 0;
    }
    sweep->failed |= sweep->text.failed;
    if (queue == &sweep->ends)
        return strings_find(&sweep->pairing->keys, buffer_span(&sweep->text));
    string_id key = strings_intern(&sweep->pairing->keys, buffer_span(&sweep->text));
    sweep->failed |= !key;
    return key;
}

/* What the column `key` shows for the key that was made last. */
static string_id shown_key(struct sweep *sweep, string_id key)
{
    size_t count = sweep->begins.side->key_count;
    if (!key || count < 2)
        return count ? key : NO_STRING;
    for (size_t i = 0; i < sweep->text.size; i++) {
        if (sweep->text.bytes[i] == *SEPARATOR)
            sweep->text.bytes[i] = ',';
    }
    string_id shown = strings_intern(&sweep->pairing->keys, buffer_span(&sweep->text));
    sweep->failed |= !shown;
    return shown;
}

static void begin_span(struct sweep *sweep)
{
    struct pairing *pairing = sweep->pairing;
    size_t place = next_place(&sweep->begins);
    uint32_t key = pairing_key(sweep, &sweep->begins, place);
    sweep->begins.taken++;
    struct paired_span *span =
        VEC_EXTEND(&sweep->latest_open, (size_t)key + 1) ? VEC_ADD(&pairing->spans) : NULL;
    sweep->failed |= !span;
    if (!span)
        return;
    *span = (struct paired_span){{pairing->begins.rows->rows.items[place].entry.ts, STILL_OPEN},
                                 utid_at(&sweep->begins, place),
                                 .key = shown_key(sweep, key),
                                 .begin = (uint32_t)place + 1,
                                 .outer = sweep->latest_open.items[key]};
    if (key)
        sweep->latest_open.items[key] = (uint32_t)pairing->spans.count;
}

static struct record_key noticed_at(const struct gap *gap)
{
    return (struct record_key){gap->noticed_ts, gap->noticed_locator};
}

/* The first of the gaps that was noticed from `begin` on and before `end`. */
static const struct gap *gap_between(const struct gaps *gaps, struct record_key begin, struct record_key end)
{
    size_t first = BISECT(i, 0, gaps->count, key_precedes(noticed_at(&gaps->items[i]), begin));
    return first < gaps->count && key_precedes(noticed_at(&gaps->items[first]), end) ? &gaps->items[first]
                                                                                     : NULL;
}

/* An event whose CPU is not known may have been on any. */
static const struct gaps *gaps_of(const struct trace *trace, unsigned cpu)
{
    return cpu < trace->cpus.count && trace->cpus.items[cpu] ? &trace->cpus.items[cpu]->gaps : &trace->gaps;
}

static const struct directory_entry *begin_of(const struct pairing *pairing, const struct paired_span *span)
{
    return &pairing->begins.rows->rows.items[span->begin - 1].entry;
}

/* As for an async slice, an end is believed unless the CPU that began or ended it lost events in between. */
static void end_span(struct sweep *sweep)
{
    size_t place = next_place(&sweep->ends);
    uint32_t key = pairing_key(sweep, &sweep->ends, place);
    const struct directory_entry *end = contents_row(&sweep->ends.contents, place);
    sweep->ends.taken++;
    while (key < sweep->latest_open.count && sweep->latest_open.items[key]) {
        struct paired_span *span = ROW(sweep->pairing->spans, sweep->latest_open.items[key]);
        const struct directory_entry *begin = begin_of(sweep->pairing, span);
        sweep->latest_open.items[key] = span->outer;
        const struct gap *gap =
            gap_between(gaps_of(sweep->trace, begin->cpu), key_of_entry(begin), key_of_entry(end));
        if (!gap)
            gap = gap_between(gaps_of(sweep->trace, end->cpu), key_of_entry(begin), key_of_entry(end));
        span->time.end = gap ? later_of(gap->ts, span->time.ts) : end->ts;
        if (!gap) {
            span->end = (uint32_t)place + 1;
            span->end_utid = utid_at(&sweep->ends, place);
            return;
        }
    }
}

static void cut_open_spans(struct pairing *pairing, const struct trace *trace)
{
    for (size_t i = 0; i < pairing->spans.count; i++) {
        struct paired_span *span = &pairing->spans.items[i];
        if (span->time.end != STILL_OPEN)
            continue;
        const struct gap *gap =
            gap_between(&trace->gaps, key_of_entry(begin_of(pairing, span)), AFTER_ALL_RECORDS);
        span->time.end = later_of(gap ? gap->ts : trace->now, span->time.ts);
    }
}

bool pair_spans(struct pairing *pairing, const struct trace *trace, struct job *job)
{
    struct sweep sweep = {pairing, trace};
    sweep.failed = !start_queue(&sweep.begins, &pairing->begins, trace, job) ||
                   !start_queue(&sweep.ends, &pairing->ends, trace, job);
    for (size_t i = 0; !sweep.failed && i < sweep.begins.contents.count + sweep.ends.contents.count; i++) {
        if (i % EVENTS_BETWEEN_CHECKS == 0 && !job_continues(job))
            break;
        /* An event that is on both sides ends one span before it begins the next. */
        if (key_precedes(next_key(&sweep.begins), next_key(&sweep.ends)))
            begin_span(&sweep);
        else
            end_span(&sweep);
    }
    cut_open_spans(pairing, trace);
    VEC_FREE(&sweep.begins.order);
    VEC_FREE(&sweep.ends.order);
    VEC_FREE(&sweep.latest_open);
    buffer_free(&sweep.text);
    return sweep.failed ? job_no_memory(job) : job->status == JOB_OK;
}
