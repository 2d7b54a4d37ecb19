#include "parsers/events/spelling.h"

#include "parsers/base/number.h"
#include "parsers/base/scan.h"
#include "parsers/events/field_values.h"
#include "parsers/events/spelling_steps.h"

static bool compile_value(const struct event_layout *layout, struct span name, struct step *step)
{
    step->field = EVENT_MAX_FIELDS;
    step->kind = span_equals(name, SPAN("*")) ? STEP_TEXT : STEP_WORD;
    for (uint8_t i = 0; i < EVENT_MAX_FIELDS && layout->fields[i].name; i++) {
        if (!span_equals(name, span_of(layout->fields[i].name)))
            continue;
        enum field_type type = layout->fields[i].type;
        step->field = i;
        step->type = type;
        step->verbatim = layout->fields[i].verbatim;
        step->kind = field_is_number(type)                        ? STEP_NUMBER
                     : type == FIELD_TEXT || type == FIELD_PHRASE ? STEP_TEXT
                                                                  : STEP_WORD;
        return true;
    }
    return span_equals(name, SPAN("*")) || span_equals(name, SPAN("_"));
}

const struct spelling *spelling_compile(struct arena *arena, const struct event_layout *layout,
                                        const char *text, enum dialect dialect)
{
    size_t values = 0;
    for (const char *at = text; *at; at++)
        values += *at == '{';
    struct spelling *spelling = arena_alloc(arena, sizeof *spelling + (values + 1) * sizeof(struct step));
    if (!spelling)
        return NULL;
    spelling->present = 0;
    spelling->skips = false;
    spelling->dialect = (uint8_t)dialect;
    struct span rest = span_of(text);
    for (size_t i = 0; i < values; i++) {
        struct step *step = &spelling->steps[i];
        *step = (struct step){.literal = span_take_until(&rest, '{')};
        if (!compile_value(layout, span_take_until(&rest, '}'), step))
            return NULL;
        spelling->present |= (uint16_t)(1U << step->field);
        spelling->skips |= step->field == EVENT_MAX_FIELDS;
    }
    spelling->steps[values] = (struct step){.literal = rest, .kind = STEP_END};
    return spelling;
}

int spelling_field_count(const struct spelling *spelling)
{
    return __builtin_popcount(spelling->present);
}

bool spelling_skips_nothing(const struct spelling *spelling)
{
    return !spelling->skips;
}

struct match {
    union field_value *fields;
    const char *end;
    int retries_left;
};

/* Returns the end of the number, or NULL. */
static inline const char *match_number(const struct step *step, const char *at, const char *end,
                                       int64_t *value)
{
    enum { SAFE_DIGITS = 18 };
    const char *after = at;
    uint64_t sum = 0;
    for (; after < end && is_digit(*after); after++)
        sum = sum * 10 + (unsigned)(*after - '0');
    *value = (int64_t)sum;
    if (step->type == FIELD_INTEGER && (size_t)(after - at) - 1 < SAFE_DIGITS &&
        (after == end || *after != 'x'))
        return after;
    struct span rest = span_between(at, end);
    return take_field_number(&rest, step->type, value) ? rest.at : NULL;
}

/* The first place from `at` where the step's value can end, which is where the next literal stands; or NULL.
 */
ALWAYS_INLINE const char *find_value_end(const struct step *step, const char *at, const char *end)
{
    struct span literal = step[1].literal;
    bool is_word = step->kind == STEP_WORD;
    if (!literal.size) {
        while (is_word && at < end && *at != ' ')
            at++;
        return is_word ? at : end;
    }
    char first = *literal.at;
    for (; !is_word && (size_t)(end - at) >= SCAN_WIDTH + literal.size; at += SCAN_WIDTH) {
        for (unsigned found = scan_for(at, first); found; found &= found - 1) {
            if (bytes_equal(at + __builtin_ctz(found), literal.at, literal.size))
                return at + __builtin_ctz(found);
        }
    }
    for (; (size_t)(end - at) >= literal.size; at++) {
        if (*at == first && bytes_equal(at, literal.at, literal.size))
            return at;
        if (is_word && *at == ' ')
            break;
    }
    return NULL;
}

/* False if the text holds fields that the spelling lacks. */
static inline bool set_text(const struct match *match, const struct step *step, const char *at,
                            const char *end)
{
    struct span text = span_between(at, end);
    if (step->field == EVENT_MAX_FIELDS)
        return true;
    match->fields[step->field].text = text;
    return step_text(step, text).size == text.size;
}

/* Matches from just after `step`'s literal. A text ends at the first place from which all later steps fit. */
static bool match_from_value(struct match *match, const struct step *step, const char *at)
{
    const char *end = match->end;
    for (; step->kind != STEP_END; step++) {
        size_t literal_size = step[1].literal.size;
        const char *stop;
        if (step->kind == STEP_NUMBER) {
            stop = match_number(step, at, end, &match->fields[step->field].number);
            if (!stop || !span_starts_with(span_between(stop, end), step[1].literal))
                return false;
            at = stop + literal_size;
            continue;
        }
        /* Most texts end at the first try, which so needs no way back until `retries_left` is set. */
        for (stop = find_value_end(step, at, end); stop && match->retries_left && literal_size;) {
            if (!set_text(match, step, at, stop))
                return false;
            if (match_from_value(match, step + 1, stop + literal_size))
                return true;
            bool may_go_on = match->retries_left > 1 && !(step->kind == STEP_WORD && *stop == ' ');
            match->retries_left -= may_go_on;
            stop = may_go_on ? find_value_end(step, stop + 1, end) : NULL;
        }
        if (!stop || !set_text(match, step, at, stop))
            return false;
        at = stop + literal_size;
    }
    return at == end;
}

bool spelling_match(const struct spelling *spelling, struct span payload, struct event *event)
{
    const struct step *first = spelling->steps;
    if (!span_starts_with(payload, first->literal))
        return false;
    struct match match = {event->fields, span_end(payload), 0};
    event->present = spelling->present;
    event->dialect = spelling->dialect;
    if (match_from_value(&match, first, payload.at + first->literal.size))
        return true;
    match.retries_left = MAX_RETRIES;
    return match_from_value(&match, first, payload.at + first->literal.size);
}
