#include "parsers/formats/perf/mappings.h"

#include "parsers/base/bisect.h"
#include "parsers/base/sort.h"

/* A range of leaves, which its mapping covers wherever no node below it has one. */
struct mapping_node {
    address_space halves[2]; /* positions plus one */
    uint32_t mapping;        /* likewise */
};

struct range {
    size_t low, high;
};

/* The sort takes signed keys. */
static int64_t key_of(uint64_t address)
{
    return (int64_t)(address ^ UINT64_C(1) << 63);
}

static uint64_t end_of(const struct mapping *mapping)
{
    return mapping->size < UINT64_MAX - mapping->start ? mapping->start + mapping->size : UINT64_MAX;
}

bool mappings_prepare(struct mappings *mappings, struct job *job)
{
    size_t count = 2 * mappings->all.count;
    if (!count)
        return true;
    if (!VEC_RESERVE(&mappings->edges, count))
        return job_no_memory(job);
    int64_t *edges = mappings->edges.items;
    for (size_t i = 0; i < mappings->all.count; i++) {
        edges[2 * i] = key_of(mappings->all.items[i].start);
        edges[2 * i + 1] = key_of(end_of(&mappings->all.items[i]));
    }
    if (!sort_in_job(edges, NULL, count, job))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!i || edges[i] != edges[mappings->edges.count - 1])
            edges[mappings->edges.count++] = edges[i];
    }
    return true;
}

static size_t leaf_of(const struct mappings *mappings, uint64_t address)
{
    return BISECT(i, 0, mappings->edges.count, mappings->edges.items[i] <= key_of(address));
}

/* Replaces the tree over the range `all` by a copy in which the mapping covers `part`. */
static bool cover(struct mappings *mappings, address_space *tree, struct range all, struct range part,
                  uint32_t mapping)
{
    if (part.high <= all.low || part.low >= all.high)
        return true;
    struct mapping_node node = {.mapping = mapping};
    if (part.low > all.low || part.high < all.high) {
        size_t middle = all.low + (all.high - all.low) / 2;
        node = *tree ? mappings->nodes.items[*tree - 1] : (struct mapping_node){0};
        if (!cover(mappings, &node.halves[0], (struct range){all.low, middle}, part, mapping) ||
            !cover(mappings, &node.halves[1], (struct range){middle, all.high}, part, mapping))
            return false;
    }
    *tree = (address_space)mappings->nodes.count + 1;
    return VEC_PUSH(&mappings->nodes, node);
}

bool mappings_apply(struct mappings *mappings, address_space *space, uint32_t position)
{
    const struct mapping *mapping = &mappings->all.items[position];
    struct range part = {leaf_of(mappings, mapping->start), leaf_of(mappings, end_of(mapping))};
    return cover(mappings, space, (struct range){0, mappings->edges.count + 1}, part, position + 1);
}

const struct mapping *mapping_at(const struct mappings *mappings, address_space space, uint64_t address)
{
    const struct mapping *found = NULL;
    struct range range = {0, mappings->edges.count + 1};
    for (size_t leaf = leaf_of(mappings, address); space;) {
        const struct mapping_node *node = &mappings->nodes.items[space - 1];
        size_t middle = range.low + (range.high - range.low) / 2;
        found = node->mapping ? &mappings->all.items[node->mapping - 1] : found;
        space = node->halves[leaf >= middle];
        range = leaf >= middle ? (struct range){middle, range.high} : (struct range){range.low, middle};
    }
    return found && found->file ? found : NULL;
}

size_t mappings_bytes(const struct mappings *mappings)
{
    return VEC_BYTES(&mappings->all) + VEC_BYTES(&mappings->edges) + VEC_BYTES(&mappings->nodes);
}

void mappings_free(struct mappings *mappings)
{
    VEC_FREE(&mappings->all);
    VEC_FREE(&mappings->edges);
    VEC_FREE(&mappings->nodes);
}
