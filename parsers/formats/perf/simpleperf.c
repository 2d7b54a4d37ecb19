/* The features that only Android's simpleperf writes. */
#include "parsers/formats/perf/file.h"
#include "parsers/formats/perfetto/wire.h"

struct span simpleperf_meta(const struct perf_file *file, struct span key)
{
    for (struct span pairs = perf_feature(file, FEATURE_META).rest; pairs.size;) {
        struct span name = span_take_until(&pairs, '\0'), value = span_take_until(&pairs, '\0');
        if (span_equals(name, key))
            return value;
    }
    return SPAN("");
}

/* For each file it lists the functions that samples hit, by their addresses as the file was linked. */

enum file_type { TYPE_KERNEL, TYPE_MODULE, TYPE_ELF, TYPE_DEX };

#define NO_OFFSET UINT64_MAX

/* NULL if memory ran out. */
static struct code_file *listed_file(struct perf_file *file, struct span path)
{
    code_file_id id = code_file_get(&file->base.code, path, SPAN(""), 0);
    return id ? &file->base.code.files.items[id - 1] : NULL;
}

/* `code_start` is the address of its first code, and `code_offset` the place of that in the file, or for a
 * module in its memory. */
static void place_functions(struct code_file *file, uint64_t type, uint64_t code_start, uint64_t code_offset)
{
    if (type == TYPE_ELF || type == TYPE_MODULE) {
        file->base = type == TYPE_ELF && code_offset != NO_OFFSET ? FROM_FILE_START : FROM_MAPPING_START;
        file->listed_shift = code_start - (code_offset == NO_OFFSET ? 0 : code_offset);
    } else if (type != TYPE_DEX) {
        file->base = FROM_ADDRESS_ZERO;
    }
}

static bool read_old_list(struct perf_file *file, struct binary entry)
{
    struct code_file *listed = listed_file(file, binary_string(&entry));
    uint64_t type = binary_number(&entry, 4), code_start = binary_number(&entry, 8);
    for (uint64_t count = binary_number(&entry, 4); listed && count && !entry.overrun; count--) {
        struct function function = {binary_number(&entry, 8)};
        function.size = binary_number(&entry, 4);
        function.name = binary_string(&entry);
        if (!VEC_PUSH(&listed->listed, function))
            return false;
    }
    if (listed)
        place_functions(listed, type, code_start,
                        entry.rest.size == 8 ? binary_number(&entry, 8) : NO_OFFSET);
    return listed;
}

static bool read_new_list(struct perf_file *file, struct span bytes)
{
    enum { PATH = 1, TYPE, CODE_START, FUNCTION, OF_ELF = 6, OF_MODULE };
    enum { START = 1, SIZE, NAME };
    enum { CODE_OFFSET = 1 };
    struct message entry, part;
    message_read(&entry, bytes);
    struct code_file *listed = listed_file(file, message_bytes(&entry, PATH));
    if (!listed)
        return false;
    uint64_t type = message_number(&entry, TYPE);
    message_read(&part, message_bytes(&entry, type == TYPE_ELF ? OF_ELF : OF_MODULE));
    place_functions(listed, type, message_number(&entry, CODE_START), message_number(&part, CODE_OFFSET));
    struct wire functions = wire_of(bytes);
    for (struct span function; wire_take_bytes(&functions, FUNCTION, &function);) {
        message_read(&part, function);
        if (!VEC_PUSH(&listed->listed,
                      (struct function){message_number(&part, START), message_number(&part, SIZE),
                                        message_bytes(&part, NAME)}))
            return false;
    }
    return true;
}

bool simpleperf_read_functions(struct perf_file *file, struct job *job)
{
    bool ok = true;
    for (struct binary old = perf_feature(file, FEATURE_HIT_SYMBOLS); ok && old.rest.size && !old.overrun;)
        ok = read_old_list(file, (struct binary){binary_sized(&old, 4), old.big_endian});
    for (struct binary new = perf_feature(file, FEATURE_HIT_SYMBOLS2); ok &&new.rest.size && !new.overrun;)
        ok = read_new_list(file, binary_sized(&new, 4));
    for (size_t i = 0; ok && i < file->base.code.files.count; i++)
        ok = symbol_table_sort(&file->base.code.files.items[i].listed, job);
    return ok || job_no_memory(job);
}
