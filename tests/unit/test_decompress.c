#include "parsers/input/decompress.h"
#include "tests/unit/failing_memory.h"
#include "tests/unit/source_samples.h"

static struct decompressor decompressor;
static struct buffer out;

static enum decompressed expand(enum codec codec, struct span packed, size_t limit)
{
    struct job job = {0};
    buffer_clear(&out);
    enum decompressed result = decompress(&decompressor, codec, packed, limit, &out, &job);
    CHECK((result == DECOMPRESSED_FAILED) == (job.status != JOB_OK));
    return result;
}

static void test_codec(enum codec codec, struct span packed, struct span text)
{
    CHECK(expand(codec, packed, text.size) == DECOMPRESSED_WHOLE && span_equals(buffer_span(&out), text));
    CHECK(expand(codec, packed, SIZE_MAX) == DECOMPRESSED_WHOLE && out.capacity < 4 * text.size);
    CHECK(expand(codec, packed, text.size - 1) == DECOMPRESSED_TOO_LARGE && out.size == text.size - 1);
    CHECK(expand(codec, packed, 0) == DECOMPRESSED_TOO_LARGE && !out.size);
    CHECK(expand(codec, span_skip(packed, 1), SIZE_MAX) == DECOMPRESSED_CORRUPT);

    struct job job = {0};
    size_t half = packed.size / 2;
    CHECK(expand(codec, first(packed, half), SIZE_MAX) == DECOMPRESSED_CUT && out.size > text.size / 4);
    CHECK(decompress_more(&decompressor, span_skip(packed, half), SIZE_MAX, &out, &job) ==
          DECOMPRESSED_WHOLE);
    CHECK(span_equals(buffer_span(&out), text));

    for (long failures = 0;; failures++) {
        decompressor_free(&decompressor);
        buffer_free(&out);
        fail_allocation_after(failures);
        enum decompressed result = expand(codec, packed, SIZE_MAX);
        bool failed = allocation_failed();
        CHECK(result == (failed ? DECOMPRESSED_FAILED : DECOMPRESSED_WHOLE));
        if (!failed)
            break;
    }
}

int main(void)
{
    struct span text = long_trace(10000);
    test_codec(CODEC_ZLIB, deflated(text, 1, MAX_WBITS), text);
    test_codec(CODEC_ZSTD, as_zstd(text), text);
    decompressor_free(&decompressor);
    buffer_free(&out);
    arena_free(&samples);
}
