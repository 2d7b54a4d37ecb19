#include "parsers/order/loaded_block.h"

#include <stdlib.h>

bool loaded_block_read(struct loaded_block *loaded, struct reader *reader, struct wanted wanted,
                       struct job *job)
{
    const struct trace_format *format = reader->file->format;
    struct batch *batch = &loaded->batch;
    batch_clear(batch);
    if (!format->read_block(reader, &loaded->block, wanted, batch, job))
        return false;
    if (format->fetch)
        return true;
    if (batch->events.count > MAX_BLOCK_RECORDS)
        return job_fail(job, "one block of it holds more than %d records", MAX_BLOCK_RECORDS);
    for (size_t i = 0; i < batch->events.count; i++)
        batch->events.items[i].locator = (uint64_t)loaded->number << RECORD_NUMBER_BITS | i;
    return true;
}

/* Merges only the part in which the two sorted halves overlap, which is seldom much. */
static void merge_halves(struct timed_record *left, struct timed_record *right,
                         const struct timed_record *end, struct timed_record *room)
{
    struct timed_record *to = right;
    while (to > left && to[-1].ts > right->ts)
        to--;
    size_t moved = (size_t)(right - to);
    memcpy(room, to, moved * sizeof *room);
    for (const struct timed_record *from = room; from < room + moved;)
        *to++ = right < end && right->ts < from->ts ? *right++ : *from++;
}

/* Stable, and linear for records that are nearly in order. */
static void sort_records(struct timed_record *records, size_t count, struct timed_record *room)
{
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t middle = width; middle < count; middle += 2 * width) {
            size_t end = middle + width < count ? middle + width : count;
            if (records[middle - 1].ts > records[middle].ts)
                merge_halves(records + middle - width, records + middle, records + end, room);
        }
    }
}

bool loaded_block_sort(struct loaded_block *loaded)
{
    const struct event *records = loaded->batch.events.items;
    size_t count = loaded->batch.events.count;
    if (!VEC_RESERVE(&loaded->by_time, count))
        return false;
    struct timed_record *by_time = loaded->by_time.items;
    bool in_order = true;
    int64_t previous = INT64_MIN;
    for (size_t i = 0; i < count; previous = records[i++].ts) {
        by_time[i] = (struct timed_record){records[i].ts, &records[i]};
        in_order &= records[i].ts >= previous;
    }
    loaded->by_time.count = count;
    loaded->was_in_order = in_order;
    if (in_order)
        return true;
    if (!VEC_RESERVE(&loaded->by_time, 2 * count))
        return false;
    sort_records(loaded->by_time.items, count, loaded->by_time.items + count);
    return true;
}

size_t loaded_block_bytes(const struct loaded_block *loaded)
{
    return sizeof *loaded + batch_bytes(&loaded->batch) +
           loaded->by_time.capacity * sizeof(struct timed_record);
}

void loaded_blocks_free(struct loaded_block *first)
{
    for (struct loaded_block *next; first; first = next) {
        next = first->next;
        batch_free(&first->batch);
        VEC_FREE(&first->by_time);
        free(first);
    }
}
