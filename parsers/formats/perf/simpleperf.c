/* The features that only Android's simpleperf writes. */
#include "parsers/formats/perf/file.h"
#include "parsers/formats/perfetto/wire.h"

#include <inttypes.h>

struct span simpleperf_meta(const struct perf_file *file, struct span key)
{
    for (struct span pairs = perf_feature(file, FEATURE_META).rest; pairs.size;) {
        struct span name = span_take_until(&pairs, '\0'), value = span_take_until(&pairs, '\0');
        if (span_equals(name, key))
            return value;
    }
    return SPAN("");
}

/* Only the functions that samples hit are listed, so the place where each ends needs a line too. */
struct listing {
    struct buffer *starts, ends;
};

static void list_symbol(struct listing *listing, uint64_t address, uint64_t size, struct span name)
{
    if (!name.size || span_find_char(name, '\n'))
        return;
    buffer_printf(listing->starts, "%016" PRIx64 " t %.*s\n", address, (int)name.size, name.at);
    buffer_printf(&listing->ends, "%016" PRIx64 " t " KERNEL_FILE "\n", address + size);
}

static void list_old_file(struct listing *listing, struct binary entry)
{
    enum { TYPE_AND_LOWEST_ADDRESS = 12 };
    if (!span_equals(binary_string(&entry), SPAN(KERNEL_FILE)))
        return;
    binary_bytes(&entry, TYPE_AND_LOWEST_ADDRESS);
    for (uint64_t count = binary_number(&entry, 4); count && !entry.overrun; count--) {
        uint64_t address = binary_number(&entry, 8), size = binary_number(&entry, 4);
        list_symbol(listing, address, size, binary_string(&entry));
    }
}

static void list_new_symbol(struct listing *listing, struct wire symbol)
{
    uint64_t address = 0, size = 0;
    struct span name = {0};
    for (struct wire_field field; wire_take(&symbol, &field);) {
        if (field.tag == NUMBER_TAG(1))
            address = field.value;
        else if (field.tag == NUMBER_TAG(2))
            size = field.value;
        else if (field.tag == BYTES_TAG(3))
            name = field_bytes(field);
    }
    list_symbol(listing, address, size, name);
}

static void list_new_file(struct listing *listing, struct wire entry)
{
    bool is_kernel = false;
    for (struct wire_field field; wire_take(&entry, &field);) {
        if (field.tag == BYTES_TAG(1))
            is_kernel = span_equals(field_bytes(field), SPAN(KERNEL_FILE));
        else if (field.tag == BYTES_TAG(4) && is_kernel)
            list_new_symbol(listing, wire_of(field_bytes(field)));
    }
}

void simpleperf_append_kallsyms(const struct perf_file *file, struct buffer *out)
{
    struct listing listing = {out};
    for (struct binary old = perf_feature(file, FEATURE_HIT_SYMBOLS); old.rest.size && !old.overrun;)
        list_old_file(&listing, (struct binary){binary_sized(&old, 4), old.big_endian});
    for (struct binary files = perf_feature(file, FEATURE_HIT_SYMBOLS2); files.rest.size && !files.overrun;)
        list_new_file(&listing, wire_of(binary_sized(&files, 4)));
    /* Of two names for one address, the first counts. */
    buffer_append(out, buffer_span(&listing.ends));
    out->failed |= listing.ends.failed;
    buffer_free(&listing.ends);
}
