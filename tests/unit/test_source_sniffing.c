#include "tests/unit/source_samples.h"

static bool is_plain(struct span text)
{
    return gives(text, "", text);
}

static void test_threads_named_like_other_formats(void)
{
    static const char *const NAMES[] = {"<idle>", "<...>",     "{",          "[",      "{\"a\":1}",
                                        "[{",     "BZh",       "BZh91AY&SY", "<html>", "<!doctype html>",
                                        "x^",     "x\xDA\xA9", "PERFILE2",   "TRACE:", "P*M"};
    static const char *const RESTS[] = {"-7 [000] d..2 1.000000: e: x\n",
                                        "-7   (    7) [000] 1.000000: e: x\n",
                                        "     7/8 [000] 1.000000: s:e: x\n", "-7     1d.h2.  250us+: e: x"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        for (size_t j = 0; j < COUNT_OF(RESTS); j++) {
            CHECK(is_plain(JOIN(span_of(NAMES[i]), span_of(RESTS[j]))));
            CHECK(is_plain(JOIN(SPAN("\n     "), span_of(NAMES[i]), span_of(RESTS[j]))));
        }
}

static void test_markers_that_imitate_wrappers(void)
{
    CHECK(is_plain(SPAN(EVENT "\nTRACE:\nx\x9C and so on\n" EVENT "\n")));
    CHECK(is_plain(SPAN("bench:  " EVENT "\nTRACE:\nx\x9C\n")));
    CHECK(is_plain(SPAN(EVENT "<html>\n<html>\n" OPEN_BLOCK EVENT "\n")));
    CHECK(is_plain(JOIN(SPAN(EVENT), repeat(SPAN("\0\xFF\1"), 300), SPAN("\n" EVENT "\n"))));
}

static void test_chatter(void)
{
    CHECK(is_plain(SPAN("")));
    CHECK(is_plain(SPAN("capturing trace... done\r\nTRACE:\r\n" SHORT_TRACE)));
    CHECK(is_plain(SPAN("[sudo] password: \n\x1B[1;32m$\x1B[0m cat trace\n" SHORT_TRACE)));
    CHECK(is_plain(JOIN(repeat(SPAN("chatter\n"), 20000), SPAN(SHORT_TRACE))));
    struct span chatter =
        SPAN("* daemon not running; starting now at tcp:5037\n[1] 4711\nFri Dec 25 17:19:06\n");
    CHECK(gives(JOIN(chatter, as_atrace(SPAN(SHORT_TRACE))), "atrace, zlib", SPAN(SHORT_TRACE)));
}

static void test_byte_order_marks(void)
{
    struct span trace = long_trace(5000), mark = SPAN("\xEF\xBB\xBF");
    CHECK(gives(JOIN(mark, trace), "", trace));
    CHECK(gives(as_gzip(JOIN(mark, trace)), "gzip", trace));
    CHECK(gives(JOIN(mark, as_json(trace)), "json", trace));
    CHECK(gives(as_utf16(trace, false), "utf-16", trace));
    CHECK(gives(as_utf16(trace, true), "utf-16", trace));
    /* U+00E9, U+1F600, a lone surrogate, and "!" */
    CHECK(gives(JOIN(as_utf16(SPAN(EVENT), false), SPAN("\xE9\0\x3D\xD8\0\xDE\x3D\xD8!\0")), "utf-16",
                SPAN(EVENT "\xC3\xA9\xF0\x9F\x98\x80\xEF\xBF\xBD!")));
    struct outcome cut = unwrap(JOIN(as_utf16(trace, false), SPAN("x")));
    CHECK(span_equals(cut.text, trace) && cut.ending.truncated);
    CHECK(is_refused(span_skip(as_utf16(trace, false), 2), "UTF-16 without a byte-order mark"));
    CHECK(is_refused(span_skip(as_utf16(trace, true), 2), "UTF-16 without a byte-order mark"));
}

static void test_binary_traces(void)
{
    struct span dat = JOIN(SPAN("\027\010Dtracing6"), repeat(SPAN("\0"), 5000));
    CHECK(is_plain(dat) && unwrap(dat).binary);
    CHECK(gives(as_zstd(dat), "zstd", dat) && unwrap(as_zstd(dat)).binary);
    CHECK(!unwrap(SPAN(SHORT_TRACE)).binary);
}

static void test_refusals(void)
{
    CHECK(is_refused(repeat(SPAN("\0"), 100000), "holds no trace"));
    CHECK(is_refused(as_gzip(SPAN("7z\xBC\xAF\x27\x1C")), "7z x"));
    /* A blank line, then a blank, reads as a packet of 32 bytes; here another seems to follow. */
    CHECK(is_plain(SPAN("\n a-1 [000] 1.000000: e: 123456789\n" EVENT "\n")));
}

int main(void)
{
    test_threads_named_like_other_formats();
    test_markers_that_imitate_wrappers();
    test_chatter();
    test_byte_order_marks();
    test_binary_traces();
    test_refusals();
    arena_free(&samples);
}
