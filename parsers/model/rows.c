#include "parsers/model/rows.h"

#include "parsers/base/sort.h"

#include <stdlib.h>

struct merge {
    char *rows;
    size_t row_size;
    uint32_t *moved_to;
};

static char *row_at(const struct merge *merge, size_t position)
{
    return merge->rows + position * merge->row_size;
}

static int64_t ts_at(const struct merge *merge, size_t position)
{
    return ((const struct interval *)row_at(merge, position))->ts;
}

static void place(const struct merge *merge, const char *row, size_t from, size_t to)
{
    memcpy(row_at(merge, to), row, merge->row_size);
    if (merge->moved_to)
        merge->moved_to[from] = (uint32_t)to;
}

/* Merges from the back. Late rows only move forward, so wherever as many have been put back as were taken
 * out, the rows up to the next hole are already in place and are skipped. */
static void merge_late_rows(const struct merge *merge, const uint32_t *holes, size_t late_count,
                            const char *copies, const int64_t *times, const uint32_t *sorted)
{
    size_t read = 0, write = 0;
    for (size_t holes_left = late_count, left = late_count; left;) {
        if (holes_left == left)
            read = write = holes[holes_left - 1] + (size_t)1;
        if (holes_left && holes[holes_left - 1] == read - 1) {
            holes_left--;
            read--;
        } else if (read && ts_at(merge, read - 1) > times[left - 1]) {
            read--;
            place(merge, row_at(merge, read), read, --write);
        } else {
            left--;
            place(merge, copies + sorted[left] * merge->row_size, holes[sorted[left]], --write);
        }
    }
}

uint32_t *own_positions(size_t count)
{
    uint32_t *positions = malloc(count * sizeof *positions);
    for (size_t i = 0; positions && i < count; i++)
        positions[i] = (uint32_t)i;
    return positions;
}

bool row_order_restore(struct row_order *order, void *rows, size_t row_size, uint32_t *moved_to)
{
    size_t count = order->late.count;
    if (!count)
        return true;
    struct merge merge = {rows, row_size, moved_to};
    char *copies = malloc(count * row_size);
    int64_t *times = malloc(count * sizeof *times);
    uint32_t *sorted = malloc(count * sizeof *sorted);
    bool ok = copies && times && sorted;
    for (size_t i = 0; ok && i < count; i++) {
        memcpy(copies + i * row_size, row_at(&merge, order->late.items[i]), row_size);
        times[i] = ts_at(&merge, order->late.items[i]);
        sorted[i] = (uint32_t)i;
    }
    ok = ok && sort_by_key(times, sorted, count);
    if (ok)
        merge_late_rows(&merge, order->late.items, count, copies, times, sorted);
    free(copies);
    free(times);
    free(sorted);
    VEC_FREE(&order->late);
    return ok;
}
