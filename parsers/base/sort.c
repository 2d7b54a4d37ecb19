#include "parsers/base/sort.h"

#include "parsers/base/vec.h"

#include <string.h>

enum { FEW_ITEMS = 48, DIGIT_BITS = 11, DIGIT_VALUES = 1 << DIGIT_BITS };

struct pairs {
    int64_t *keys;
    uint32_t *items;
};

static inline void copy_pair(struct pairs to, size_t place, struct pairs from, size_t at)
{
    to.keys[place] = from.keys[at];
    if (to.items && from.items)
        to.items[place] = from.items[at];
}

static void insertion_sort(struct pairs pairs, size_t count)
{
    int64_t key;
    uint32_t item = 0;
    struct pairs held = {&key, &item};
    for (size_t i = 1; i < count; i++) {
        copy_pair(held, 0, pairs, i);
        size_t at = i;
        for (; at && pairs.keys[at - 1] > key; at--)
            copy_pair(pairs, at, pairs, at - 1);
        copy_pair(pairs, at, held, 0);
    }
}

static inline size_t digit_of(int64_t key, int64_t least, unsigned shift)
{
    return ((uint64_t)key - (uint64_t)least) >> shift & (DIGIT_VALUES - 1);
}

static bool sort_by_digit(struct pairs from, struct pairs to, size_t count, int64_t least, unsigned shift,
                          struct job *job)
{
    uint32_t next[DIGIT_VALUES] = {0};
    for (size_t i = 0; i < count; i++)
        next[digit_of(from.keys[i], least, shift)]++;
    for (uint32_t digit = 0, start = 0; digit < DIGIT_VALUES; digit++) {
        uint32_t size = next[digit];
        next[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++) {
        if (!job_continues_at(job, i))
            return false;
        copy_pair(to, next[digit_of(from.keys[i], least, shift)]++, from, i);
    }
    return true;
}

static bool radix_sort(struct pairs pairs, size_t count, int64_t least, uint64_t range, struct job *job)
{
    VEC(int64_t) spare_keys = {0};
    VEC(uint32_t) spare_items = {0};
    bool ok = (VEC_RESERVE(&spare_keys, count) && (!pairs.items || VEC_RESERVE(&spare_items, count))) ||
              job_no_memory(job);
    struct pairs from = pairs, to = {spare_keys.items, spare_items.items};
    for (unsigned shift = 0; ok && shift < 64 && range >> shift; shift += DIGIT_BITS) {
        if ((ok = sort_by_digit(from, to, count, least, shift, job))) {
            struct pairs sorted = to;
            to = from;
            from = sorted;
        }
    }
    if (from.keys != pairs.keys) {
        memcpy(pairs.keys, from.keys, count * sizeof *pairs.keys);
        if (pairs.items && from.items)
            memcpy(pairs.items, from.items, count * sizeof *pairs.items);
    }
    VEC_FREE(&spare_keys);
    VEC_FREE(&spare_items);
    return ok;
}

bool sort_in_job(int64_t *keys, uint32_t *items, size_t count, struct job *job)
{
    struct pairs pairs = {keys, items};
    if (count <= FEW_ITEMS) {
        insertion_sort(pairs, count);
        return true;
    }
    int64_t least = keys[0], most = keys[0];
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        sorted &= keys[i] >= keys[i - 1];
        least = keys[i] < least ? keys[i] : least;
        most = keys[i] > most ? keys[i] : most;
    }
    return sorted || radix_sort(pairs, count, least, (uint64_t)most - (uint64_t)least, job);
}

bool sort_by_key(int64_t *keys, uint32_t *items, size_t count)
{
    struct job job = {0};
    return sort_in_job(keys, items, count, &job);
}

bool sort_positions_again(uint32_t *order, size_t count,
                          int64_t (*key_at)(const void *items, size_t position), const void *items,
                          struct job *job)
{
    VEC(int64_t) keys = {0};
    if (!VEC_RESERVE(&keys, count))
        return job_no_memory(job);
    for (size_t i = 0; i < count; i++)
        keys.items[i] = key_at(items, order[i]);
    bool sorted = sort_in_job(keys.items, order, count, job);
    VEC_FREE(&keys);
    return sorted;
}

bool sort_positions(uint32_t *order, size_t count, int64_t (*key_at)(const void *items, size_t position),
                    const void *items, struct job *job)
{
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;
    return sort_positions_again(order, count, key_at, items, job);
}
