#include "parsers/model/trace.h"

/* A table's next page is wanted once its rows are this near to it. */
enum { LEAD = 256 << 10 };

bool large_table_grow(struct trace *trace, void *items_pointer, size_t *capacity, size_t row_size)
{
    struct fresh_pages *pages = &trace->fresh_pages;
    pthread_mutex_lock(&pages->lock);
    for (size_t i = 0; i < LARGE_TABLES; i++) {
        if (atomic_exchange(&pages->wanted[i], NULL))
            pages->last_wanted[i] = NULL;
    }
    bool grown = vec_grow(items_pointer, capacity, *capacity + 1, row_size);
    pthread_mutex_unlock(&pages->lock);
    return grown;
}

struct extent {
    void *start;
    size_t used, size;
};

#define EXTENT_OF(table)                                                                                     \
    {                                                                                                        \
        (table).items, VEC_BYTES(&(table)), (table).capacity * sizeof *(table).items                         \
    }

bool fresh_pages_plan(struct trace *trace)
{
    const struct extent tables[LARGE_TABLES] = {
        EXTENT_OF(trace->sched.states),     EXTENT_OF(trace->sched.cpu_slices),
        EXTENT_OF(trace->counters.samples), EXTENT_OF(trace->interrupts.rows),
        EXTENT_OF(trace->slices.rows),
    };
    struct fresh_pages *pages = &trace->fresh_pages;
    bool any = false;
    for (size_t i = 0; i < LARGE_TABLES; i++) {
        size_t distance = -((uintptr_t)tables[i].start + tables[i].used) % PLATFORM_HUGE_PAGE;
        if (distance > LEAD || tables[i].used + distance + PLATFORM_HUGE_PAGE > tables[i].size)
            continue;
        char *next = (char *)tables[i].start + tables[i].used + distance;
        if (next != pages->last_wanted[i]) {
            pages->last_wanted[i] = next;
            pages->wanted[i] = next;
            any = true;
        }
    }
    return any;
}

void fresh_pages_fetch(struct trace *trace)
{
    struct fresh_pages *pages = &trace->fresh_pages;
    pthread_mutex_lock(&pages->lock);
    for (size_t i = 0; i < LARGE_TABLES; i++) {
        char *page = atomic_exchange(&pages->wanted[i], NULL);
        if (page)
            platform_fetch_pages(page, PLATFORM_HUGE_PAGE);
    }
    pthread_mutex_unlock(&pages->lock);
}
