/* Any text is parsed without harm. The line cache changes nothing, and each event can be parsed again on its
 * own. */
#include "parsers/base/utf8.h"
#include "parsers/formats/text/reader.h"
#include "tests/unit/check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { JOINED_FLAGS = 5 };

/* The text gets an allocation of its own, so that a read past the padding shows. A `whole` one gets a final
 * newline. */
static char *parse(struct line_parser *parser, struct span text, bool whole, struct batch *batch)
{
    struct text_facts facts = {0};
    char *copy = calloc(1, text.size + 1 + TEXT_PADDING);
    CHECK(copy);
    memcpy(copy, text.at, text.size);
    copy[text.size] = whole ? '\n' : 0;
    CHECK(parse_lines(parser, (struct span){copy, text.size + whole}, 0, (struct wanted){true, true}, batch,
                      &facts));
    return copy;
}

static void check_same(const struct event *a, const struct event *b)
{
    CHECK(a->kind == b->kind);
    if (a->kind != RECORD_EVENT)
        return;
    CHECK(a->ts == b->ts && a->cpu == b->cpu && a->tid == b->tid && a->pid == b->pid);
    CHECK(a->text_before == b->text_before && a->text_after == b->text_after && a->regular == b->regular);
    CHECK(a->context == b->context && a->type == b->type && a->malformed == b->malformed);
    CHECK(span_equals(event_comm(a), event_comm(b)) && a->schema == b->schema &&
          span_equals(a->payload, b->payload));
    CHECK(a->stack && b->stack ? strcmp(a->stack, b->stack) == 0 : a->stack == b->stack);
    if (!a->type || a->malformed)
        return;
    CHECK(a->present == b->present && a->dialect == b->dialect);
    for (int i = 0; i < a->type->field_count; i++) {
        if (event_has(a, i))
            CHECK(field_is_number(a->type->layout->fields[i].type)
                      ? event_number(a, i) == event_number(b, i)
                      : span_equals(event_text(a, i), event_text(b, i)));
    }
}

static void check_fields(const struct event *event)
{
    struct job job = {0};
    struct values raw = {0}, typed = {0};
    struct buffer json = {0};
    CHECK(text_raw_fields(NULL, event, &raw, &job) && text_typed_fields(NULL, event, &typed, &job));
    values_append_json(&raw, &json);
    values_append_json(&typed, &json);
    CHECK(utf8_valid_prefix(buffer_span(&json)) == json.size);
    buffer_free(&json);
    values_free(&raw);
    values_free(&typed);
}

static void check_alone(struct line_parser *parser, struct span text, const struct event *event)
{
    struct batch alone = {0};
    struct span own = {text.at + (event->locator >> LOCATOR_SIZE_BITS),
                       event->locator & ((1U << LOCATOR_SIZE_BITS) - 1)};
    char *copy = parse(parser, own, true, &alone);
    CHECK(alone.events.count == 1);
    check_same(event, alone.events.items);
    batch_free(&alone);
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span text = {(const char *)data, size};
    struct line_parser *parser = calloc(1, sizeof *parser);
    CHECK(parser && (parser->schemas = schemas_create()));
    parser->joined_flags = JOINED_FLAGS;
    struct batch cold = {0}, warming = {0}, warm = {0};
    /* The cache keeps a body once it has seen it twice. */
    char *first = parse(parser, text, false, &cold), *second = parse(parser, text, false, &warming);
    char *third = parse(parser, text, false, &warm);
    CHECK(cold.events.count == warm.events.count);
    for (size_t i = 0; i < cold.events.count; i++) {
        check_same(&cold.events.items[i], &warm.events.items[i]);
        CHECK(cold.events.items[i].locator == warm.events.items[i].locator &&
              cold.events.items[i].line == warm.events.items[i].line);
        if (cold.events.items[i].kind == RECORD_EVENT) {
            check_fields(&cold.events.items[i]);
            check_alone(parser, text, &cold.events.items[i]);
        }
    }
    batch_free(&cold);
    batch_free(&warming);
    batch_free(&warm);
    free(first);
    free(second);
    free(third);
    schemas_free(parser->schemas);
    line_parser_free(parser);
    return 0;
}
