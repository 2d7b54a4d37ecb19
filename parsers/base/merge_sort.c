#include "parsers/base/merge_sort.h"

#include <stdlib.h>
#include <string.h>

struct sorter {
    struct ordering ordering;
    char *spare; /* room for half of the items */
    size_t steps;
    struct job *job;
};

static inline void copy_item(char *to, const char *from, size_t size)
{
    /* Copies of a fixed size are inlined. */
    size_t done = 0;
    for (; done + 8 <= size; done += 8)
        memcpy(to + done, from + done, 8);
    if (done < size)
        memcpy(to + done, from + done, size - done);
}

/* Asks more often than job_continues_at, since comparing two long names is no cheap step. */
static inline bool may_compare(struct sorter *sorter)
{
    return ++sorter->steps % 256 || job_continues(sorter->job);
}

static bool sort_range(struct sorter *sorter, char *items, size_t count)
{
    if (count < 2)
        return true;
    struct ordering by = sorter->ordering;
    size_t size = by.item_size, half = count / 2;
    char *right = items + half * size, *end = items + count * size;
    if (!sort_range(sorter, items, half) || !sort_range(sorter, right, count - half) || !may_compare(sorter))
        return false;
    if (by.compare(right - size, right, by.context) <= 0)
        return true;

    char *left = memcpy(sorter->spare, items, half * size), *left_end = left + half * size;
    for (; left < left_end && right < end && may_compare(sorter); items += size) {
        bool right_first = by.compare(left, right, by.context) > 0;
        copy_item(items, right_first ? right : left, size);
        right += right_first ? size : 0;
        left += right_first ? 0 : size;
    }
    memcpy(items, left, (size_t)(left_end - left));
    return sorter->job->status == JOB_OK;
}

bool merge_sort(void *items, size_t count, struct ordering ordering, struct job *job)
{
    if (count < 2)
        return true;
    struct sorter sorter = {ordering, malloc(count / 2 * ordering.item_size), 0, job};
    bool sorted = sorter.spare ? sort_range(&sorter, items, count) : job_no_memory(job);
    free(sorter.spare);
    return sorted;
}
