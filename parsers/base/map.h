/* A hash map from three integers to a non-zero 32-bit value. A zeroed map is empty. */
#ifndef FTRACE_BASE_MAP_H
#define FTRACE_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_key {
    uint64_t a, b;
    uint32_t c;
};

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

uint32_t map_get_words(const struct map *map, uint64_t a, uint64_t b, uint32_t c);
bool map_put_words(struct map *map, uint64_t a, uint64_t b, uint32_t c, uint32_t value);
void map_remove_words(struct map *map, uint64_t a, uint64_t b, uint32_t c);

/* The next three take the key apart, so that it travels in registers. */

/* 0 if the key is absent. */
static inline uint32_t map_get(const struct map *map, struct map_key key)
{
    return map_get_words(map, key.a, key.b, key.c);
}

/* Adds or replaces. False if memory ran out. */
static inline bool map_put(struct map *map, struct map_key key, uint32_t value)
{
    return map_put_words(map, key.a, key.b, key.c, value);
}

static inline void map_remove(struct map *map, struct map_key key)
{
    map_remove_words(map, key.a, key.b, key.c);
}

size_t map_bytes(const struct map *map);
void map_free(struct map *map);

#endif
