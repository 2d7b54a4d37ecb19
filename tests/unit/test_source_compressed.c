#include "tests/unit/failing_memory.h"
#include "tests/unit/source_samples.h"

#include <fcntl.h>

static struct span trace;

static void test_members_and_frames(void)
{
    struct span head = first(trace, 1001), tail = span_skip(trace, 1001), nothing = SPAN("");
    CHECK(gives(JOIN(as_gzip(head), as_gzip(nothing), as_gzip(tail)), "gzip", trace));
    struct span skippable = SPAN("\x5A*M\x18\3\0\0\0abc");
    CHECK(gives(JOIN(skippable, as_zstd(head), skippable, as_zstd(nothing), as_zstd(tail), skippable), "zstd",
                trace));
    for (int level = 0; level <= 9; level += 3)
        CHECK(gives(deflated(head, level, MAX_WBITS), "zlib", head));
    /* Output that ends just where a buffer of some power of two does. */
    for (size_t size = 1 << 16; size <= 1 << 19; size *= 2) {
        CHECK(gives(as_zstd(first(trace, size)), "zstd", first(trace, size)));
        CHECK(gives(as_gzip(first(trace, size)), "gzip", first(trace, size)));
    }
}

static void test_old_adb(void)
{
    /* Stored, so that the stream itself holds these returns and feeds. */
    struct span text = JOIN(trace, repeat(SPAN("\r\r\r\n\r\n\n\r"), 70000));
    struct span stored = JOIN(SPAN("TRACE:\n"), deflated(text, 0, MAX_WBITS));
    struct span endings[] = {SPAN("\n"), SPAN("\r\n"), SPAN("\r\r\n")};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        CHECK(gives(with_feeds_as(as_atrace(trace), endings[i]), "atrace, zlib", trace));
        CHECK(gives(with_feeds_as(stored, endings[i]), "atrace, zlib", text));
    }
    struct span plain = JOIN(SPAN("done\nTRACE:\n"), trace);
    CHECK(gives(with_feeds_as(plain, SPAN("\r\r\n")), "atrace", plain));
}

static void test_nesting(void)
{
    CHECK(gives(as_zstd(as_gzip(as_utf16(as_html(trace), false))), "zstd, gzip, utf-16, html",
                JOIN(SPAN("\n\n"), trace)));
    struct span nested = SPAN(SHORT_TRACE);
    for (int i = 0; i < 6; i++)
        nested = as_gzip(nested);
    CHECK(gives(nested, "gzip, gzip, gzip, gzip, gzip, gzip", SPAN(SHORT_TRACE)));
    CHECK(is_refused(as_gzip(nested), "limit of 6"));
}

static void test_what_follows_the_stream(struct span whole)
{
    struct outcome padded = unwrap(JOIN(whole, SPAN("\0\0\r\n")));
    CHECK(span_equals(padded.text, trace) && !padded.ending.trailing_data && !padded.ending.truncated);
    struct outcome followed = unwrap(JOIN(whole, SPAN("\n$")));
    CHECK(span_equals(followed.text, trace) && followed.ending.trailing_data && !followed.ending.truncated);
}

static void test_cut_short(struct span whole)
{
    struct outcome cut = unwrap(first(whole, whole.size * 3 / 4));
    CHECK(cut.job.status == JOB_OK && cut.ending.truncated);
    CHECK(cut.text.size > trace.size / 2 && span_starts_with(trace, cut.text));
    CHECK(unwrap(first(whole, whole.size - 1)).ending.truncated);
}

static void test_corruption(void)
{
    struct span gzip = as_gzip(trace);
    struct outcome wrong_sum = unwrap(JOIN(first(gzip, gzip.size - 8), SPAN("12345678")));
    CHECK(span_equals(wrong_sum.text, trace) && strstr(wrong_sum.ending.truncated, "corrupt"));
    CHECK(is_refused(first(gzip, 10), "cut short"));
    CHECK(is_refused(JOIN(first(gzip, 10), SPAN("\xFF\xFF\xFF")), "corrupt"));

    /* A frame with a 1 MiB window, a raw block of 14 bytes, then a block of the reserved type. */
    struct outcome bad_block = unwrap(SPAN("\x28\xB5\x2F\xFD\0\x50\x70\0\0# tracer: nop\n\xFF\0\0xxxx"));
    CHECK(span_equals(bad_block.text, SPAN("# tracer: nop\n")) &&
          strstr(bad_block.ending.truncated, "corrupt"));
}

static void test_zstd_windows(void)
{
    /* A frame's sixth byte gives its window: 1 GiB, then 2 GiB. One raw block follows. */
    CHECK(gives(SPAN("\x28\xB5\x2F\xFD\0\xA0\x71\0\0# tracer: nop\n"), "zstd", SPAN("# tracer: nop\n")));
    CHECK(is_refused(SPAN("\x28\xB5\x2F\xFD\0\xA8\x71\0\0# tracer: nop\n"), "--long=31"));
}

static bool passes_limit(struct span bytes, struct source_limits limits, const char *words)
{
    struct job job = drain(file_of(bytes), &limits).job;
    return failed_with(&job, words);
}

static void test_limits(void)
{
    struct source_limits limits = SOURCE_LIMITS;
    limits.any_ratio_size = 1 << 20;
    struct span uniform = repeat(SPAN(EVENT "\n"), 100000);
    CHECK(passes_limit(as_zstd(uniform), limits, "bomb"));
    CHECK(gives(as_zstd(uniform), "zstd", uniform));
    /* Neither layer expands 500 times by itself. */
    CHECK(is_whole(drain(file_of(as_gzip(uniform)), &limits), "gzip", uniform));
    CHECK(passes_limit(as_gzip(as_gzip(uniform)), limits, "bomb"));
    CHECK(passes_limit(as_zstd(JOIN(SPAN("<html>\n"), uniform)), limits, "bomb"));

    limits = SOURCE_LIMITS;
    limits.size = trace.size;
    CHECK(is_whole(drain(file_of(as_gzip(trace)), &limits), "gzip", trace));
    limits.size = trace.size - 1;
    CHECK(passes_limit(as_gzip(trace), limits, "larger than the limit"));
    limits.size = 10;
    CHECK(is_whole(drain(file_of(trace), &limits), "", trace));

    limits = SOURCE_LIMITS;
    limits.fruitless_size = 1 << 19;
    CHECK(passes_limit(repeat(as_gzip(SPAN("")), 50000), limits, "no trace data"));
    CHECK(passes_limit(JOIN(SPAN("{\"a\":"), repeat(SPAN("["), 1 << 20)), limits, "no trace data"));
}

static void test_each_allocation_failing(void)
{
    struct span dump =
        JOIN(SPAN(OPEN_BLOCK "PROCESS DUMP\n"), repeat(SPAN("root 1 init\n"), 99), SPAN("</script>\n"));
    struct span page = JOIN(as_html(trace), dump), bytes = as_zstd(as_atrace(as_utf16(page, true)));
    long failures = 0;
    for (;; failures++) {
        int descriptor = file_of(bytes), spool = dup(descriptor);
        close(spool); /* its number is the next to be used */
        struct job job = {0}, again = {0};
        uint64_t size = 0;
        fail_allocation_after(failures);
        struct source *source = source_open(descriptor, "", is_binary_trace, &job);
        bool read = source && source_size(source, &size, &job);
        bool failed = allocation_failed();
        CHECK(read == !failed && job.status == (failed ? JOB_NO_MEMORY : JOB_OK));
        CHECK(!source || (source_size(source, &size, &again) == read && again.status == job.status));
        source_close(source);
        CHECK(fcntl(descriptor, F_GETFD) < 0 && fcntl(spool, F_GETFD) < 0);
        if (read) {
            CHECK(size == trace.size + 2);
            break;
        }
    }
    CHECK(failures > 12);
}

int main(void)
{
    trace = long_trace(12000);
    test_members_and_frames();
    test_old_adb();
    test_nesting();
    struct span streams[] = {as_gzip(trace), as_zstd(trace), as_atrace(trace)};
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        test_what_follows_the_stream(streams[i]);
        test_cut_short(streams[i]);
    }
    test_corruption();
    test_zstd_windows();
    test_limits();
    test_each_allocation_failing();
    arena_free(&samples);
}
