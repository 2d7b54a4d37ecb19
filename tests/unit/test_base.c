/* The engine's containers and number parsers, against plain reimplementations and the C library. */
#include "parsers/base/map.h"
#include "parsers/base/number.h"
#include "parsers/base/simd.h"
#include "parsers/base/sort.h"
#include "parsers/base/utf8.h"
#include "parsers/model/rows.h"
#include "tests/unit/check.h"

static uint64_t random_number(void)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1;
    return state ^ state >> 32;
}

static void test_map(void)
{
    enum { KEYS = 500 };
    uint32_t expected[KEYS] = {0};
    struct map map = {0};
    for (uint32_t step = 1; step < 50000; step++) {
        size_t n = random_number() % KEYS;
        struct map_key key = {n % 7, n / 7 % 5, (uint32_t)(n / 35)};
        CHECK(map_get(&map, key) == expected[n]);
        expected[n] = random_number() % 2 ? step : 0;
        if (expected[n])
            CHECK(map_put(&map, key, step));
        else
            map_remove(&map, key);
    }
    map_free(&map);
}

static void test_sort(void)
{
    enum { MOST = 3000 };
    static int64_t keys[MOST], original[MOST];
    static uint32_t items[MOST];
    for (unsigned bits = 1; bits <= 64; bits++) {
        size_t count = random_number() % (bits % 2 ? MOST : 60);
        for (uint32_t i = 0; i < count; i++) {
            keys[i] = original[i] = (int64_t)random_number() >> (64 - bits);
            items[i] = i;
        }
        CHECK(sort_by_key(keys, items, count));
        for (size_t i = 0; i < count; i++) {
            CHECK(keys[i] == original[items[i]]);
            CHECK(!i || keys[i - 1] < keys[i] || (keys[i - 1] == keys[i] && items[i - 1] < items[i]));
        }
    }
}

/* Each row keeps its first position in `end`. */
static void test_late_rows(void)
{
    enum { COUNT = 200 };
    for (int round = 1; round < 300; round++) {
        struct interval rows[COUNT];
        uint32_t moved_to[COUNT];
        struct row_order order = {0};
        for (uint32_t i = 0; i < COUNT; i++) {
            int64_t ts = i / 3,
                    back = random_number() % (1 + round % 20) ? 0 : (int64_t)(random_number() % round);
            rows[i] = (struct interval){later_of(0, ts - back), moved_to[i] = i};
            CHECK(row_order_note(&order, i, rows[i].ts));
        }
        CHECK(row_order_restore(&order, rows, sizeof *rows, moved_to));
        for (size_t i = 0; i < COUNT; i++) {
            CHECK(moved_to[rows[i].end] == i);
            CHECK(!i || rows[i - 1].ts < rows[i].ts ||
                  (rows[i - 1].ts == rows[i].ts && rows[i - 1].end < rows[i].end));
        }
    }
}

static void test_numbers(void)
{
    int64_t integer;
    double real;
    CHECK(parse_integer(SPAN("-9223372036854775808"), &integer) && integer == INT64_MIN);
    CHECK(parse_integer(SPAN("0x7fffffffffffffff"), &integer) && integer == INT64_MAX);
    CHECK(!parse_integer(SPAN("9223372036854775808"), &integer) && !parse_integer(SPAN("-"), &integer));
    CHECK(!parse_integer(SPAN("-9223372036854775809"), &integer) && !parse_integer(SPAN("0x"), &integer));
    CHECK(!parse_real(SPAN("1e999"), &real) && !parse_real(SPAN("."), &real) &&
          !parse_real(SPAN("nan"), &real));
    struct span text = SPAN("4611686018.427387904");
    CHECK(!take_scaled(&text, 9, &integer));
    text = SPAN("4611686018.4273879039:");
    CHECK(take_scaled(&text, 9, &integer) && integer == TIME_LIMIT - 1 && span_equals(text, SPAN(":")));
    for (int i = 0; i < 2000; i++) {
        char printed[64];
        double value = (double)(int64_t)random_number() / (double)(random_number() >> i % 60 | 1);
        snprintf(printed, sizeof printed, i % 2 ? "%.17g" : "%.20e", value);
        CHECK(parse_real(span_of(printed), &real) && real == value);
    }
}

static void test_strings(void)
{
    struct strings strings = {0};
    string_id cut = strings_intern(&strings, SPAN("a\xE2\x82 \xC0\xAF\xED\xA0\x80"));
    CHECK(span_equals(strings_text(&strings, cut), SPAN("a\uFFFD \uFFFD\uFFFD\uFFFD\uFFFD\uFFFD")));
    CHECK(strings_intern(&strings, strings_text(&strings, cut)) == cut);
    CHECK(utf8_valid_prefix(SPAN("\xF4\x8F\xBF\xBF\xF4\x90\x80\x80")) == 4);
    for (string_id pass = 0; pass < 2; pass++) {
        for (string_id i = 0; i < 5000; i++) {
            char text[48];
            snprintf(text, sizeof text, "%*u", (int)(i % 40), i);
            CHECK(strings_intern(&strings, span_of(text)) == cut + 1 + i);
        }
    }
    strings_free(&strings);
}

static void test_scanning(void)
{
    enum { TRIES = 700, SIZE = sizeof(four_words) };
    char text[SIZE], other[SIZE];
    for (size_t size = 0; size < TRIES; size++) {
        for (size_t i = 0; i < SIZE; i++)
            text[i] = (char)(random_number() % (1 + size % 50) ? random_number() : '\n');
        four_words front = *words_at(text) & *words_front_mask(size % (SIZE + 1));
        for (size_t i = 0; i < SIZE; i++) {
            CHECK((words_scan(text, '\n', false) >> i & 1) == (text[i] == '\n'));
            CHECK(((const char *)&front)[i] == (i < size % (SIZE + 1) ? text[i] : 0));
        }
        for (size_t i = 0; i < SCAN_WIDTH; i++)
            CHECK((scan_for(text, text[3]) >> i & 1) == (text[i] == text[3]));

        size_t length = size % 24;
        memcpy(other, text, length);
        CHECK(bytes_equal(text, other, length));
        if (length) {
            other[random_number() % length] ^= 1;
            CHECK(!bytes_equal(text, other, length));
        }
    }
}

int main(void)
{
    test_map();
    test_sort();
    test_late_rows();
    test_numbers();
    test_strings();
    test_scanning();
    return 0;
}
