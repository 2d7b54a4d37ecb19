/* Any text is cut without harm. The line cache changes nothing, and each event can be cut again on its own.
 */
#include "parsers/base/utf8.h"
#include "parsers/formats/text/args.h"
#include "parsers/formats/text/cutter.h"
#include "tests/unit/check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { JOINED_FLAGS = 5 };

/* The text gets an allocation of its own, so that a read past the padding shows. */
static char *cut(struct cutter *cutter, struct span text, struct batch *batch)
{
    struct text_facts facts = {0};
    char *copy = calloc(1, text.size + CUTTER_PADDING);
    CHECK(copy);
    memcpy(copy, text.at, text.size);
    CHECK(cutter_cut(cutter, (struct span){copy, text.size}, 0, true, batch, &facts));
    return copy;
}

static void check_same(const struct event *a, const struct event *b)
{
    CHECK(a->kind == b->kind);
    if (a->kind != RECORD_EVENT)
        return;
    CHECK(a->ts == b->ts && a->cpu == b->cpu && a->tid == b->tid && a->pid == b->pid);
    CHECK(a->context == b->context && a->type == b->type && a->malformed == b->malformed);
    CHECK(span_equals(a->comm, b->comm) && span_equals(a->name, b->name) &&
          span_equals(a->payload, b->payload));
}

static void check_event(const struct decoder *decoder, struct cutter *cutter, struct span text,
                        const struct event *event)
{
    struct buffer args = {0};
    text_append_args(decoder, event, &args);
    CHECK(utf8_valid_prefix(buffer_span(&args)) == args.size);
    buffer_free(&args);

    struct batch alone = {0};
    struct span own = {text.at + (event->locator >> LOCATOR_SIZE_BITS),
                       event->locator & ((1U << LOCATOR_SIZE_BITS) - 1)};
    char *copy = cut(cutter, own, &alone);
    CHECK(alone.events.count == 1);
    check_same(event, alone.events.items);
    batch_free(&alone);
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct decoder *decoder;
    CHECK(decoder || (decoder = decoder_create()));
    struct span text = {(const char *)data, size};
    struct cutter *cutter = cutter_create(decoder, JOINED_FLAGS);
    struct batch cold = {0}, warm = {0};
    char *first = cut(cutter, text, &cold), *second = cut(cutter, text, &warm);
    CHECK(cold.events.count == warm.events.count);
    for (size_t i = 0; i < cold.events.count; i++) {
        check_same(&cold.events.items[i], &warm.events.items[i]);
        if (cold.events.items[i].kind == RECORD_EVENT)
            check_event(decoder, cutter, text, &cold.events.items[i]);
    }
    batch_free(&cold);
    batch_free(&warm);
    free(first);
    free(second);
    cutter_free(cutter);
    return 0;
}
