#include "parsers/base/vec.h"

#include "parsers/base/platform.h"

#include <string.h>

void vec_release(void *items, size_t bytes)
{
    platform_release_memory(items, bytes);
}

bool vec_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t count = *capacity ? *capacity + *capacity / 2 : 8;
    if (count < wanted || count > VEC_MAX_COUNT)
        count = wanted;
    size_t bytes;
    if (count > VEC_MAX_COUNT || __builtin_mul_overflow(count, item_size, &bytes) || bytes > SIZE_MAX / 2)
        return false;
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    items = platform_resize_memory(items, *capacity * item_size, bytes);
    if (!items)
        return false;
    memcpy(items_pointer, &items, sizeof items);
    *capacity = count;
    return true;
}

bool vec_zero_to(void *items, size_t *count, size_t wanted, size_t item_size)
{
    memset((char *)items + *count * item_size, 0, (wanted - *count) * item_size);
    *count = wanted;
    return true;
}
