/* Any bytes unwrap without harm, and to the same result from a file as from a stream that arrives in pieces.
 */
#include "parsers/base/buffer.h"
#include "parsers/formats/registry.h"
#include "parsers/input/source.h"
#include "tests/unit/check.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { MOST_PIECES = 24, LONGEST_STREAM = 64 << 10 };

static const struct source_limits LIMITS = {.any_ratio_size = 1 << 20,
                                            .ratio = 500,
                                            .size = 4 << 20,
                                            .fruitless_size = 2 << 20,
                                            .zstd_window_log = 22};

static int as_file(struct span bytes)
{
    int file = memfd_create("input", 0);
    CHECK(file >= 0 && write(file, bytes.at, bytes.size) == (ssize_t)bytes.size);
    return file;
}

/* This kind of socket gives each write to a read of its own. */
static int as_stream(struct span bytes)
{
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends) == 0);
    while (bytes.size) {
        size_t size = 1 + (unsigned char)*bytes.at % 7 + bytes.size / MOST_PIECES * 4;
        size = size < bytes.size ? size : bytes.size;
        CHECK(write(ends[1], bytes.at, size) == (ssize_t)size);
        bytes = span_skip(bytes, size);
    }
    close(ends[1]);
    return ends[0];
}

/* Appends everything that a caller can learn. False unless the input was read whole. */
static bool describe(int descriptor, struct buffer *out)
{
    struct job job = {0};
    struct source *source = source_open_with_limits(descriptor, "", is_binary_trace, &LIMITS, &job);
    uint64_t size;
    bool whole = source && source_size(source, &size, &job);
    CHECK(whole == (job.status == JOB_OK) && (job.status != JOB_FAILED || *job.message));
    if (whole) {
        size_t got;
        CHECK(source_read(source, 0, buffer_reserve(out, size + 1), size + 1, &got, &job) && got == size);
        out->size += got;
        struct source_ending ending = source_ending(source);
        buffer_append(out, ending.process_dump);
        buffer_printf(out, "%s %d %d", source_wrappers(source), source_is_binary(source),
                      !ending.trailing_data);
        /* How far each layer has got when damage stops one of them depends on the pieces. */
        whole = !ending.truncated || !strstr(ending.truncated, "corrupt");
        buffer_append(out, span_of(ending.truncated ? ending.truncated : ""));
    }
    source_close(source);
    return whole;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span bytes = {(const char *)data, size};
    struct buffer from_file = {0}, from_stream = {0};
    bool whole = describe(as_file(bytes), &from_file);
    if (size <= LONGEST_STREAM && describe(as_stream(bytes), &from_stream) && whole)
        CHECK(span_equals(buffer_span(&from_file), buffer_span(&from_stream)));
    buffer_free(&from_file);
    buffer_free(&from_stream);
    return 0;
}
