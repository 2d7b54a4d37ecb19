/* Growable arrays of any type. A zeroed one is empty. Growing moves the items. */
#ifndef FTRACE_BASE_VEC_H
#define FTRACE_BASE_VEC_H

#include "parsers/base/hints.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Positions fit in 32 bits, with room left for a "none" value. */
#define VEC_MAX_COUNT (UINT32_MAX - 1)

#define VEC(type)                                                                                            \
    struct {                                                                                                 \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                                \
        size_t count, capacity;                                                                              \
    }

/* Makes room for `wanted` items in all. False if memory ran out, with the array unchanged.
 * Like VEC_EXTEND, it evaluates `wanted` once, since that may be a count that other threads raise. */
#define VEC_RESERVE(vec, wanted)                                                                             \
    __extension__({                                                                                          \
        size_t vec_room = (wanted);                                                                          \
        LIKELY(vec_room <= (vec)->capacity && (vec)->items) ||                                               \
            vec_grow(&(vec)->items, &(vec)->capacity, vec_room, sizeof *(vec)->items);                       \
    })

/* Adds an uninitialised item and returns it, or NULL if memory ran out. */
#define VEC_ADD(vec) (VEC_RESERVE(vec, (vec)->count + 1) ? &(vec)->items[(vec)->count++] : NULL)

/* Appends a value. False if memory ran out. */
#define VEC_PUSH(vec, ...)                                                                                   \
    (VEC_RESERVE(vec, (vec)->count + 1) && ((vec)->items[(vec)->count++] = (__VA_ARGS__), true))

/* Grows to at least `wanted` items, the new ones zeroed. False if memory ran out. */
#define VEC_EXTEND(vec, wanted)                                                                              \
    __extension__({                                                                                          \
        size_t vec_length = (wanted);                                                                        \
        LIKELY(vec_length <= (vec)->count) ||                                                                \
            (VEC_RESERVE(vec, vec_length) &&                                                                 \
             vec_zero_to((vec)->items, &(vec)->count, vec_length, sizeof *(vec)->items));                    \
    })

#define VEC_BYTES(vec) ((vec)->count * sizeof *(vec)->items)

#define VEC_FREE(vec)                                                                                        \
    (vec_release((vec)->items, (vec)->capacity * sizeof *(vec)->items), (vec)->items = NULL,                 \
     (vec)->count = (vec)->capacity = 0)

__attribute__((cold)) bool vec_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size);
bool vec_zero_to(void *items, size_t *count, size_t wanted, size_t item_size);
void vec_release(void *items, size_t bytes);

#endif
