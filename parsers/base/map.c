#include "parsers/base/map.h"

#include "parsers/base/hash.h"

#include <stdlib.h>

/* Open addressing with linear probing, at most half full. */
struct map_slot {
    uint64_t a, b;
    uint32_t c, value;
};

static size_t home_of(const struct map *map, uint64_t a, uint64_t b, uint32_t c)
{
    return hash_mix(hash_mix(hash_mix(0, a), b), c) & (map->capacity - 1);
}

/* The key's slot, or the empty one where it belongs. */
static inline struct map_slot *slot_of(const struct map *map, struct map_key key)
{
    for (size_t i = home_of(map, key.a, key.b, key.c);; i = (i + 1) & (map->capacity - 1)) {
        struct map_slot *slot = &map->slots[i];
        if (!slot->value || (slot->a == key.a && slot->b == key.b && slot->c == key.c))
            return slot;
    }
}

static bool grow(struct map *map)
{
    struct map grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 16};
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        const struct map_slot *slot = &map->slots[i];
        if (slot->value)
            *slot_of(&grown, (struct map_key){slot->a, slot->b, slot->c}) = *slot;
    }
    free(map->slots);
    *map = grown;
    return true;
}

uint32_t map_get_words(const struct map *map, uint64_t a, uint64_t b, uint32_t c)
{
    return map->count ? slot_of(map, (struct map_key){a, b, c})->value : 0;
}

bool map_put_words(struct map *map, uint64_t a, uint64_t b, uint32_t c, uint32_t value)
{
    if (map->count >= map->capacity / 2 && !grow(map))
        return false;
    struct map_slot *slot = slot_of(map, (struct map_key){a, b, c});
    map->count += !slot->value;
    *slot = (struct map_slot){a, b, c, value};
    return true;
}

void map_remove_words(struct map *map, uint64_t a, uint64_t b, uint32_t c)
{
    struct map_slot *found = map->count ? slot_of(map, (struct map_key){a, b, c}) : NULL;
    if (!found || !found->value)
        return;
    /* Later entries of the run move back into the hole, so that no probe stops short of them. */
    size_t mask = map->capacity - 1, hole = (size_t)(found - map->slots);
    for (size_t i = (hole + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
        const struct map_slot *slot = &map->slots[i];
        if (((i - home_of(map, slot->a, slot->b, slot->c)) & mask) >= ((i - hole) & mask)) {
            map->slots[hole] = *slot;
            hole = i;
        }
    }
    map->slots[hole].value = 0;
    map->count--;
}

size_t map_bytes(const struct map *map)
{
    return map->capacity * sizeof *map->slots;
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
