#include "parsers/events/spelling.h"

#include "parsers/base/number.h"
#include "parsers/base/scan.h"
#include "parsers/events/field_values.h"
#include "parsers/events/spelling_steps.h"

enum { MAX_SPELLING_VALUES = 2 * EVENT_MAX_FIELDS };

static bool compile_value(const struct event_layout *layout, struct span name, struct step *step)
{
    bool is_hex = span_ends_with(name, SPAN(":x"));
    name.size -= is_hex ? strlen(":x") : 0;
    step->field = EVENT_MAX_FIELDS;
    step->kind = span_equals(name, SPAN("*")) ? STEP_TEXT : STEP_WORD;
    for (uint8_t i = 0; i < EVENT_MAX_FIELDS && layout->fields[i].name; i++) {
        if (!span_equals(name, span_of(layout->fields[i].name)))
            continue;
        enum field_type type = is_hex ? FIELD_HEX : layout->fields[i].type;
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
    if (!spelling || values > MAX_SPELLING_VALUES)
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

/* Returns the end of the number, or NULL. */
static inline const char *match_number(const struct step *step, const char *at, const char *end,
                                       int64_t *value)
{
    enum { SAFE_DIGITS = 18 };
    const char *after = at;
    uint64_t sum = 0;
    for (uint64_t digit; after < end && (digit = (uint64_t)(uint8_t)*after - '0') < 10; after++)
        sum = sum * 10 + digit;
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
ALWAYS_INLINE bool set_text(union field_value *fields, const struct step *step, const char *at,
                            const char *end)
{
    struct span text = span_between(at, end);
    if (step->field == EVENT_MAX_FIELDS)
        return true;
    fields[step->field].text = text;
    return step_text(step, text).size == text.size;
}

/* Where a text was taken to end. */
struct guess {
    const struct step *step;
    const char *start, *stop;
};

struct guesses {
    struct guess open[MAX_SPELLING_VALUES];
    size_t count;
    int retries_left;
};

/* Moves the latest guess that can be moved to the next place where its text could end. NULL if none can. */
NEVER_INLINE const struct guess *guess_again(struct guesses *guesses, union field_value *fields,
                                             const char *end)
{
    for (; guesses->count; guesses->count--) {
        struct guess *guess = &guesses->open[guesses->count - 1];
        if (guess->step->kind == STEP_WORD && *guess->stop == ' ')
            continue;
        if (!--guesses->retries_left)
            break;
        guess->stop = find_value_end(guess->step, guess->stop + 1, end);
        if (guess->stop && set_text(fields, guess->step, guess->start, guess->stop))
            return guess;
    }
    return NULL;
}

/* A text ends at the first place from which all later steps fit. */
bool spelling_match(const struct spelling *spelling, struct span payload, struct event *event)
{
    const struct step *step = spelling->steps;
    if (!span_starts_with(payload, step->literal))
        return false;
    event->present = spelling->present;
    event->dialect = spelling->dialect;
    union field_value *fields = event->fields;
    struct guesses guesses;
    guesses.count = 0;
    guesses.retries_left = MAX_RETRIES;
    for (const char *at = payload.at + step->literal.size, *end = span_end(payload);; step++) {
        const char *stop = NULL;
        bool fits = false;
        if (step->kind == STEP_NUMBER) {
            stop = match_number(step, at, end, &fields[step->field].number);
            fits = stop && span_starts_with(span_between(stop, end), step[1].literal);
        } else if (step->kind != STEP_END) {
            stop = find_value_end(step, at, end);
            fits = stop && set_text(fields, step, at, stop);
            guesses.open[guesses.count] = (struct guess){step, at, stop};
            guesses.count += fits && step[1].literal.size;
        } else if (at == end) {
            return true;
        }
        if (UNLIKELY(!fits)) {
            const struct guess *guess = guess_again(&guesses, fields, end);
            if (!guess)
                return false;
            step = guess->step;
            stop = guess->stop;
        }
        at = stop + step[1].literal.size;
    }
}
