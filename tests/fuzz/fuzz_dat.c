/* Any trace.dat is read without harm, and each of its events reads the same when it is fetched again.
 *
 * Most changes to a file only break the sizes in its header. To reach what lies behind those, an input that
 * is not a trace.dat is put into one: up to a NUL it is an event's format, up to the next one the
 * trace_printk formats, and the rest is a record. */
#include "tests/unit/dat_reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { RING_PAGE_SIZE = 4096, LONGEST_RECORD = RING_PAGE_SIZE - 32 };

static void append_number(struct buffer *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        buffer_append_char(out, (char)(value >> 8 * i));
}

static void append_sized(struct buffer *out, struct span text, size_t width)
{
    append_number(out, text.size, width);
    buffer_append(out, text);
}

static void wrap(struct span input, struct buffer *out)
{
    struct span format = span_take_until(&input, '\0'), constants = span_take_until(&input, '\0');
    struct span record = {input.at, (input.size < LONGEST_RECORD ? input.size : LONGEST_RECORD) / 4 * 4};
    buffer_append(out, SPAN("\x17\x08\x44tracing6\0\0\x08"));
    append_number(out, RING_PAGE_SIZE, 4);
    buffer_append(out, SPAN("header_page\0"));
    append_sized(out, SPAN("field:long commit;offset:8;size:8;\nfield:char data;offset:16;size:4080;\n"), 8);
    buffer_append(out, SPAN("header_event\0"));
    append_sized(out, SPAN(""), 8);
    append_number(out, 1, 4); /* formats of ftrace itself */
    append_sized(out, format, 8);
    append_number(out, 0, 4); /* other systems */
    append_sized(out, SPAN("00001000 t tracing_mark_write\n00002000 t work\t[module]\n"), 4);
    append_sized(out, constants, 4);
    append_sized(out, SPAN("1 init\n"), 8);
    append_number(out, 1, 4); /* CPUs */
    buffer_append(out, SPAN("flyrecord\0"));
    append_number(out, out->size + 16, 8);
    append_number(out, 24 + record.size, 8);
    append_number(out, 1000, 8); /* the page's time */
    append_number(out, 8 + record.size, 8);
    append_number(out, 0, 4); /* a record with its size in the next word */
    append_number(out, 4 + record.size, 4);
    buffer_append(out, record);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = {(const char *)data, size};
    struct buffer wrapped = {0};
    if (!span_starts_with(input, SPAN("\x17\x08\x44"))) {
        wrap(input, &wrapped);
        input = buffer_span(&wrapped);
    }
    read_dat(input, &(struct reading){.most_records = 500}, &(struct job){0});
    buffer_free(&wrapped);
    return 0;
}
