#include "parsers/order/merge.h"

/* Equal times are rare, so the record itself is seldom touched. */
static inline bool precedes(const struct timed_record *a, const struct timed_record *b)
{
    return a->ts < b->ts || (a->ts == b->ts && a->record->locator < b->record->locator);
}

static inline bool precedes_key(const struct timed_record *a, struct record_key key)
{
    return a->ts < key.ts || (a->ts == key.ts && a->record->locator < key.locator);
}

size_t merge_count_late(const struct merge *merge, const struct loaded_block *loaded)
{
    size_t count = 0;
    while (count < loaded->by_time.count && precedes_key(&loaded->by_time.items[count], merge->last))
        count++;
    return count;
}

static void spend(struct merge *merge, struct loaded_block *loaded)
{
    loaded->next = merge->spent;
    merge->spent = loaded;
}

bool merge_add(struct merge *merge, struct loaded_block *loaded, size_t skipped, struct job *job)
{
    size_t count = loaded->by_time.count;
    if (skipped == count || !VEC_PUSH(&merge->heap, (struct merge_lane){0})) {
        spend(merge, loaded);
        return skipped == count || job_no_memory(job);
    }
    struct merge_lane *heap = merge->heap.items;
    struct merge_lane lane = {loaded->by_time.items + skipped, loaded->by_time.items + count, loaded};
    size_t at = merge->heap.count - 1;
    for (; at && precedes(lane.next, heap[(at - 1) / 2].next); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = lane;
    merge->records += count - skipped;
    merge->bytes += loaded_block_bytes(loaded);
    return merge->bytes >> 20 < MERGE_MEMORY_MIB ||
           job_fail(job, "putting its events in time order needs more than %d MiB at once", MERGE_MEMORY_MIB);
}

static inline void replace_first(struct merge_lane *heap, size_t count, struct merge_lane lane)
{
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * child + 1) {
        child += child + 1 < count && precedes(heap[child + 1].next, heap[child].next);
        if (!precedes(heap[child].next, lane.next))
            break;
        heap[at] = heap[child];
    }
    heap[at] = lane;
}

/* Whether the first lane's next `count` records come before all others, as they do in a sorted file. */
static bool leads_by(const struct merge *merge, size_t count, struct record_key limit)
{
    const struct merge_lane *heap = merge->heap.items;
    const struct timed_record *last = heap[0].next + count - 1;
    return precedes_key(last, limit) && (merge->heap.count < 2 || precedes(last, heap[1].next)) &&
           (merge->heap.count < 3 || precedes(last, heap[2].next));
}

static inline void advance_first(struct merge *merge, size_t count)
{
    struct merge_lane *heap = merge->heap.items, lane = heap[0];
    lane.next += count;
    if (lane.next == lane.end) {
        merge->bytes -= loaded_block_bytes(lane.loaded);
        spend(merge, lane.loaded);
        lane = heap[--merge->heap.count];
    }
    replace_first(heap, merge->heap.count, lane);
}

/* Copies the first lane's next record, and those after it that are earlier than all else, up to `most`. */
static inline size_t copy_lead(const struct merge *merge, int64_t limit, size_t most, const struct event **to)
{
    const struct merge_lane *heap = merge->heap.items;
    for (size_t i = 1; i < 3 && i < merge->heap.count; i++)
        limit = heap[i].next->ts < limit ? heap[i].next->ts : limit;
    const struct timed_record *next = heap[0].next;
    size_t left = (size_t)(heap[0].end - next), count = 0;
    most = left < most ? left : most;
    do
        to[count] = next[count].record;
    while (++count < most && next[count].ts < limit);
    return count;
}

size_t merge_take(struct merge *merge, struct record_key limit, size_t most)
{
    if (!merge->heap.count || !most)
        return 0;
    const struct merge_lane *first = merge->heap.items;
    most = most < MERGE_RUN ? most : MERGE_RUN;
    size_t left = (size_t)(first->end - first->next), lead = left < most ? left : most, count = 0;
    if (leads_by(merge, lead, limit)) {
        for (; count < lead; count++)
            merge->run[count] = first->next[count].record;
        advance_first(merge, lead);
    } else {
        for (; count < most && merge->heap.count && precedes_key(first->next, limit); count += lead) {
            lead = copy_lead(merge, limit.ts, most - count, merge->run + count);
            advance_first(merge, lead);
        }
    }
    merge->records -= count;
    if (count && key_precedes(merge->last, key_of(merge->run[count - 1])))
        merge->last = key_of(merge->run[count - 1]);
    return count;
}

void merge_free(struct merge *merge)
{
    for (size_t i = 0; i < merge->heap.count; i++)
        spend(merge, merge->heap.items[i].loaded);
    loaded_blocks_free(merge->spent);
    VEC_FREE(&merge->heap);
}
