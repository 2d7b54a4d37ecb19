#include "parsers/order/loaded_block.h"

#include "parsers/order/clipping.h"

#include <stdlib.h>

bool loaded_block_read(struct loaded_block *loaded, struct reader *reader, struct wanted wanted,
                       struct job *job)
{
    const struct trace_format *format = reader->file->format;
    struct batch *batch = &loaded->batch;
    batch_clear(batch);
    if (!format->read_block(reader, &loaded->block, wanted, batch, job))
        return false;
    clip_batch(batch, reader->file->window);
    if (format->fetch)
        return true;
    if (batch->events.count > MAX_BLOCK_RECORDS)
        return job_fail(job, "one block of it holds more than %d records", MAX_BLOCK_RECORDS);
    for (size_t i = 0; i < batch->events.count; i++)
        batch->events.items[i].locator = (uint64_t)loaded->number << RECORD_NUMBER_BITS | i;
    return true;
}

/* Merges only the part in which two sorted neighbours overlap, which is seldom much. */
static void merge_neighbours(struct timed_record *left, struct timed_record *right,
                             const struct timed_record *end, struct timed_record *room)
{
    struct timed_record *to = right;
    while (to > left && to[-1].ts > right->ts)
        to--;
    const struct timed_record *from = room, *from_end = room + (right - to);
    memcpy(room, to, (size_t)(right - to) * sizeof *room);
    while (from < from_end && right < end) {
        for (int64_t ts = from->ts; right < end && right->ts < ts;)
            *to++ = *right++;
        for (int64_t ts = right < end ? right->ts : INT64_MAX; from < from_end && from->ts <= ts;)
            *to++ = *from++;
    }
}

/* Fills `to` from the records for as long as they are in order, and returns how many that was. */
static size_t list_run(const struct event *records, size_t count, struct timed_record *to)
{
    size_t i = 0;
    for (int64_t previous = INT64_MIN; i < count && records[i].ts >= previous; i++) {
        previous = records[i].ts;
        to[i] = (struct timed_record){previous, &records[i]};
    }
    return i;
}

/* Stable, and linear for records that are nearly in order. Runs that are in order already are merged as a
 * binary counter carries: in pairs, then pairs of pairs, and so on. */
bool loaded_block_sort(struct loaded_block *loaded)
{
    const struct event *records = loaded->batch.events.items;
    size_t count = loaded->batch.events.count;
    if (!VEC_RESERVE(&loaded->by_time, count))
        return false;
    size_t end = list_run(records, count, loaded->by_time.items);
    loaded->by_time.count = count;
    loaded->was_in_order = end == count;
    if (loaded->was_in_order)
        return true;
    if (!VEC_RESERVE(&loaded->by_time, 2 * count))
        return false;
    struct timed_record *by_time = loaded->by_time.items;
    size_t starts[64] = {0}, unmerged = 1;
    for (size_t runs = 2; end < count; runs++) {
        starts[unmerged++] = end;
        end += list_run(records + end, count - end, by_time + end);
        for (size_t carry = runs; unmerged > 1 && (carry % 2 == 0 || end == count); carry /= 2, unmerged--)
            merge_neighbours(by_time + starts[unmerged - 2], by_time + starts[unmerged - 1], by_time + end,
                             by_time + count);
    }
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
