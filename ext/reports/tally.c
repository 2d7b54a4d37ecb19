#include "ext/reports/tally.h"

#include <stdlib.h>

void tally_add(struct tally *tally, int64_t group, int64_t value, int64_t dur, struct job *job)
{
    struct map_key key = {(uint64_t)group, (uint64_t)value};
    row_id id = map_get(&tally->by_key, key);
    if (!id) {
        id = (row_id)tally->totals.count + 1;
        if (!sweep_check(job, VEC_PUSH(&tally->totals, (struct total){group, value}) &&
                                  map_put(&tally->by_key, key, id)))
            return;
    }
    ROW(tally->totals, id)->count++;
    ROW(tally->totals, id)->dur += dur;
}

static int compare_totals(const void *left, const void *right)
{
    const struct total *a = left, *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

void tally_sort(struct tally *tally)
{
    if (tally->totals.count)
        qsort(tally->totals.items, tally->totals.count, sizeof(struct total), compare_totals);
}

void tally_free(struct tally *tally)
{
    VEC_FREE(&tally->totals);
    map_free(&tally->by_key);
}
