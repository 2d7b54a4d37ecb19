/* The limits, interruptions and failing allocations, for what libarchive unpacks. */
#include "tests/unit/failing_memory.h"
#include "tests/unit/source_samples.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <stdio.h>

static struct span trace;

static la_ssize_t append_to(struct archive *archive, void *buffer, const void *bytes, size_t size)
{
    (void)archive;
    buffer_append(buffer, (struct span){bytes, size});
    return (la_ssize_t)size;
}

static struct span packed(int format, int filter, const struct span *members, size_t count)
{
    struct buffer all = {0};
    struct archive *archive = archive_write_new();
    CHECK(archive_write_set_format(archive, format) == ARCHIVE_OK &&
          archive_write_add_filter(archive, filter) == ARCHIVE_OK);
    archive_write_set_options(archive, "xz:compression-level=0");
    archive_write_set_bytes_per_block(archive, 0);
    CHECK(archive_write_open(archive, &all, NULL, append_to, NULL) == ARCHIVE_OK);
    for (size_t i = 0; i < count; i++) {
        char name[24];
        snprintf(name, sizeof name, "%zu", i);
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, name);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)members[i].size);
        CHECK(archive_write_header(archive, entry) == ARCHIVE_OK &&
              archive_write_data(archive, members[i].at, members[i].size) == (la_ssize_t)members[i].size);
        archive_entry_free(entry);
    }
    CHECK(archive_write_free(archive) == ARCHIVE_OK);
    return keep(&all);
}

#define ARCHIVE_OF(format, ...)                                                                              \
    packed(format, ARCHIVE_FILTER_NONE, (struct span[]){__VA_ARGS__},                                        \
           COUNT_OF(((struct span[]){__VA_ARGS__})))
#define ZIP(...) ARCHIVE_OF(ARCHIVE_FORMAT_ZIP, __VA_ARGS__)
#define TAR(...) ARCHIVE_OF(ARCHIVE_FORMAT_TAR_USTAR, __VA_ARGS__)

static struct span as_xz(struct span bytes)
{
    return packed(ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_XZ, &bytes, 1);
}

static bool is_bomb(struct span bytes)
{
    struct source_limits limits = SOURCE_LIMITS;
    limits.any_ratio_size = 1 << 20;
    struct job job = drain(file_of(bytes), &limits).job;
    return failed_with(&job, "bomb");
}

static void test_limits(void)
{
    struct span uniform = repeat(SPAN(EVENT "\n"), 100000), small = SPAN(SHORT_TRACE);
    CHECK(is_bomb(as_xz(uniform)) && is_bomb(as_xz(TAR(uniform))));
    /* Neither layer expands 500 times by itself. */
    CHECK(!is_bomb(ZIP(uniform)) && is_bomb(ZIP(ZIP(uniform))) && is_bomb(as_gzip(ZIP(uniform))));
    /* What is not chosen is not unpacked, unless a cut zip leaves no other way past it. */
    struct span beside = ZIP(repeat(SPAN("\0"), 8 << 20), small);
    CHECK(!is_bomb(beside) && gives(beside, "zip", small) && is_bomb(first(beside, beside.size - 22)));
    /* Each page is under the size at which the ratio starts to count. */
    struct span page = as_zstd(JOIN(SPAN("<html>\n"), repeat(SPAN("\n"), 600000)));
    CHECK(!is_bomb(ZIP(page, small)) && is_bomb(ZIP(page, page, page, page, small)));

    struct source_limits limits = SOURCE_LIMITS;
    limits.size = trace.size - 1;
    struct job job = drain(file_of(ZIP(trace)), &limits).job;
    CHECK(failed_with(&job, "larger than the limit"));

    struct span nested = small;
    for (int i = 0; i < 3; i++)
        nested = ZIP(as_xz(nested));
    CHECK(gives(nested, "zip, xz, zip, xz, zip, xz", small) && is_refused(TAR(nested), "limit of 6"));
    CHECK(gives(as_xz(as_xz(small)), "xz, xz", small));
    CHECK(is_refused(JOIN(as_xz(small), repeat(SPAN("\0\0\0\0\0\0\0\0"), 5 << 20)), "no trace data"));
}

static void test_every_cut(struct span whole)
{
    for (size_t size = 0; size < whole.size; size += 1 + size / 50) {
        struct outcome cut = unwrap(first(whole, size));
        CHECK(cut.job.status == JOB_FAILED || !cut.wrappers.size || cut.ending.truncated ||
              span_equals(cut.text, SPAN(SHORT_TRACE)) || span_equals(cut.text, SPAN("notes\n")));
    }
}

static bool after_countdown(void *checks_left)
{
    return --*(int *)checks_left < 0;
}

static void test_interruptions(void)
{
    struct span bytes = as_xz(TAR(SPAN("notes\n"), trace));
    struct source *source = NULL;
    int tries = 0;
    for (; !source; tries++) {
        int checks = tries;
        struct job job = {.interrupted = after_countdown, .host = &checks};
        source = source_open(file_of(bytes), "", is_binary_trace, &job);
        CHECK(source || job.status == JOB_INTERRUPTED);
    }
    uint64_t size = 0;
    for (bool read = false; !read;) {
        int checks = 2;
        struct job job = {.interrupted = after_countdown, .host = &checks};
        read = source_size(source, &size, &job);
        CHECK(read || job.status == JOB_INTERRUPTED);
    }
    CHECK(tries > 5 && size == trace.size && span_equals(source_member(source), SPAN("1")));
    source_close(source);
}

static void test_each_allocation_failing(void)
{
    struct span bytes = as_gzip(ZIP(SPAN("notes\n"), as_xz(TAR(SPAN(SHORT_TRACE)))));
    long failures = 0;
    for (bool read = false; !read; failures++) {
        int descriptor = file_of(bytes);
        struct job job = {0};
        uint64_t size = 0;
        fail_allocation_after(failures);
        struct source *source = source_open(descriptor, "", is_binary_trace, &job);
        read = source && source_size(source, &size, &job);
        bool failed = allocation_failed();
        CHECK(read ? size == SPAN(SHORT_TRACE).size : failed && job.status == JOB_NO_MEMORY);
        source_close(source);
        for (int next = descriptor; next < descriptor + 8; next++)
            CHECK(fcntl(next, F_GETFD) < 0);
    }
    CHECK(failures > 20);
}

int main(void)
{
    trace = long_trace(8000);
    test_limits();
    test_every_cut(ZIP(SPAN("notes\n"), SPAN(SHORT_TRACE)));
    test_every_cut(TAR(SPAN("notes\n"), SPAN(SHORT_TRACE)));
    test_every_cut(as_xz(SPAN(SHORT_TRACE)));
    CHECK(gives(as_xz(SPAN("")), "xz", SPAN("")));
    test_interruptions();
    test_each_allocation_failing();
    arena_free(&samples);
}
