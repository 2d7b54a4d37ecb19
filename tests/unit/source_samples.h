/* For the tests of parsers/input: makes wrapped inputs, and reads them to the end. */
#ifndef FTRACE_TESTS_SOURCE_SAMPLES_H
#define FTRACE_TESTS_SOURCE_SAMPLES_H

#include "parsers/base/arena.h"
#include "parsers/base/buffer.h"
#include "parsers/formats/registry.h"
#include "parsers/input/source.h"
#include "tests/unit/check.h"

#include <sys/mman.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#define EVENT " pier-3 [000] .... 50.000000: tracing_mark_write: C|3|boats|2"
#define SHORT_TRACE "# tracer: nop\n" EVENT "\n"
#define OPEN_BLOCK "  <script class=\"trace-data\" type=\"application/text\">\n"

/* Owns every sample and result, so that tests can be expressions. */
static struct arena samples;

static inline char *sample_room(size_t size)
{
    char *room = arena_alloc(&samples, size + 1);
    CHECK(room);
    return room;
}

static inline struct span keep(struct buffer *buffer)
{
    struct span kept = arena_copy(&samples, buffer_span(buffer));
    CHECK(!buffer->failed && kept.at);
    buffer_free(buffer);
    return kept;
}

#define JOIN(...) join((struct span[]){__VA_ARGS__}, COUNT_OF(((struct span[]){__VA_ARGS__})))

static inline struct span join(const struct span *parts, size_t count)
{
    struct buffer all = {0};
    for (size_t i = 0; i < count; i++)
        buffer_append(&all, parts[i]);
    return keep(&all);
}

static inline struct span repeat(struct span part, size_t count)
{
    struct buffer all = {0};
    while (count--)
        buffer_append(&all, part);
    return keep(&all);
}

static inline struct span first(struct span text, size_t size)
{
    return (struct span){text.at, size};
}

static inline struct span with_feeds_as(struct span text, struct span ending)
{
    struct buffer all = {0};
    for (size_t i = 0; i < text.size; i++)
        buffer_append(&all, text.at[i] == '\n' ? ending : (struct span){text.at + i, 1});
    return keep(&all);
}

/* About 80 bytes a line, which compress about as well as real ones. */
static inline struct span long_trace(unsigned lines)
{
    struct buffer all = {0};
    buffer_append(&all, SPAN("# tracer: nop\n"));
    for (unsigned i = 0; i < lines; i++)
        buffer_printf(&all, "    <idle>-0 [001] .... 9.%06u: tracing_mark_write: C|3|depth|%u\n", i,
                      i * i * 2654435761U);
    return keep(&all);
}

static inline struct span deflated(struct span text, int level, int framing)
{
    z_stream stream = {.next_in = (const Bytef *)text.at, .avail_in = (uInt)text.size};
    CHECK(deflateInit2(&stream, level, Z_DEFLATED, framing, 8, Z_DEFAULT_STRATEGY) == Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, text.size) + 32;
    char *room = sample_room(stream.avail_out);
    stream.next_out = (Bytef *)room;
    CHECK(deflate(&stream, Z_FINISH) == Z_STREAM_END && deflateEnd(&stream) == Z_OK);
    return (struct span){room, stream.total_out};
}

static inline struct span as_gzip(struct span text)
{
    return deflated(text, 1, MAX_WBITS + 16);
}

static inline struct span as_atrace(struct span text)
{
    return JOIN(SPAN("capturing trace... done\nTRACE:\n"), deflated(text, 6, MAX_WBITS));
}

static inline struct span as_zstd(struct span text)
{
    char *room = sample_room(ZSTD_compressBound(text.size));
    size_t size = ZSTD_compress(room, ZSTD_compressBound(text.size), text.at, text.size, 1);
    CHECK(!ZSTD_isError(size));
    return (struct span){room, size};
}

static inline struct span as_utf16(struct span ascii, bool big_endian)
{
    char *room = sample_room(2 + 2 * ascii.size);
    memset(room, 0, 2 + 2 * ascii.size);
    room[big_endian] = '\xFF';
    room[!big_endian] = '\xFE';
    for (size_t i = 0; i < ascii.size; i++)
        room[2 + 2 * i + big_endian] = ascii.at[i];
    return (struct span){room, 2 + 2 * ascii.size};
}

/* The trace starts on line 3. */
static inline struct span as_html(struct span text)
{
    return JOIN(SPAN("<!DOCTYPE html>\n" OPEN_BLOCK), text, SPAN("  </script>\n</html>\n"));
}

static inline struct span as_json(struct span text)
{
    return JOIN(SPAN("{\"traceEvents\":[],\"systemTraceEvents\":\""), with_feeds_as(text, SPAN("\\n")),
                SPAN("\"}"));
}

static inline void write_all(int descriptor, struct span bytes)
{
    CHECK(write(descriptor, bytes.at, bytes.size) == (ssize_t)bytes.size);
}

static inline int file_of(struct span bytes)
{
    int descriptor = memfd_create("sample", 0);
    CHECK(descriptor >= 0);
    write_all(descriptor, bytes);
    CHECK(lseek(descriptor, 0, SEEK_SET) == 0);
    return descriptor;
}

struct outcome {
    struct job job;
    struct span text, wrappers;
    bool binary;
    struct source_ending ending;
};

static inline struct outcome drain(int descriptor, const struct source_limits *limits)
{
    struct outcome outcome = {0};
    struct source *source = source_open_with_limits(descriptor, "", is_binary_trace, limits, &outcome.job);
    CHECK(!source == (outcome.job.status != JOB_OK));
    if (!source)
        return outcome;
    struct buffer text = {0};
    enum { STEP = 100003 };
    size_t got = STEP;
    while (got == STEP &&
           source_read(source, text.size, buffer_reserve(&text, STEP), STEP, &got, &outcome.job))
        text.size += got;
    outcome.text = keep(&text);
    outcome.wrappers = JOIN(span_of(source_wrappers(source)));
    outcome.binary = source_is_binary(source);
    outcome.ending = source_ending(source);
    outcome.ending.process_dump = JOIN(outcome.ending.process_dump);
    source_close(source);
    return outcome;
}

static inline struct outcome unwrap(struct span bytes)
{
    return drain(file_of(bytes), &SOURCE_LIMITS);
}

static inline bool is_whole(struct outcome outcome, const char *wrappers, struct span text)
{
    return outcome.job.status == JOB_OK && span_equals(outcome.wrappers, span_of(wrappers)) &&
           span_equals(outcome.text, text) && !outcome.ending.truncated && !outcome.ending.trailing_data;
}

static inline bool gives(struct span bytes, const char *wrappers, struct span text)
{
    return is_whole(unwrap(bytes), wrappers, text);
}

static inline bool failed_with(const struct job *job, const char *words)
{
    return job->status == JOB_FAILED && strstr(job->message, words);
}

static inline bool is_refused(struct span bytes, const char *words)
{
    struct job job = unwrap(bytes).job;
    return failed_with(&job, words);
}

#endif
