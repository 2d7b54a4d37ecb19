#include "ext/query/zones.h"

#include <stdlib.h>

static size_t nodes_over(size_t count)
{
    return (count >> ZONE_BITS) + 1;
}

static void widen(struct range *zone, struct range part)
{
    zone->low = part.low < zone->low ? part.low : zone->low;
    zone->high = later_of(part.high, zone->high);
}

struct zones *zones_build(const struct column *column, const struct contents *contents,
                          const uint32_t *positions, size_t count, struct job *job)
{
    size_t sizes[ZONE_LEVELS], total = 0;
    for (size_t level = 0; level < ZONE_LEVELS; level++)
        total += sizes[level] = nodes_over(level ? sizes[level - 1] - 1 : count);
    size_t bytes = sizeof(struct zones) + total * sizeof(struct range);
    struct zones *zones = malloc(bytes);
    if (!zones) {
        job_no_memory(job);
        return NULL;
    }
    zones->bytes = bytes;
    for (size_t i = 0; i < total; i++)
        zones->nodes[i] = (struct range){INT64_MAX, INT64_MIN};
    zones->levels[0] = zones->nodes;
    for (size_t i = 0; i < count; i++) {
        if (!job_continues_at(job, i)) {
            free(zones);
            return NULL;
        }
        int64_t key = column_key(column, contents, positions ? positions[i] : i);
        widen(&zones->nodes[i >> ZONE_BITS], (struct range){key, key});
    }
    for (size_t level = 1; level < ZONE_LEVELS; level++) {
        zones->levels[level] = zones->levels[level - 1] + sizes[level - 1];
        for (size_t i = 0; i < sizes[level - 1]; i++)
            widen(&zones->levels[level][i >> ZONE_BITS], zones->levels[level - 1][i]);
    }
    return zones;
}
