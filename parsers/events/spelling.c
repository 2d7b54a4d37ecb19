#include "parsers/events/spelling.h"

#include "parsers/base/number.h"
#include "parsers/base/scan.h"

/* How often one payload may guess again where a text ends. Names can imitate the keys that follow them, but a
 * long hostile line must not cost more than linear time. */
enum { MAX_RETRIES = 32 };

enum step_kind { STEP_NUMBER, STEP_WORD, STEP_TEXT, STEP_END };

/* A literal, then a value. */
struct step {
    struct span literal;
    uint8_t kind;
    uint8_t type;  /* enum field_type */
    uint8_t field; /* EVENT_MAX_FIELDS if the value is skipped */
};

struct spelling {
    uint16_t present;
    struct step steps[];
};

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
        step->kind = field_is_number(type)                        ? STEP_NUMBER
                     : type == FIELD_TEXT || type == FIELD_PHRASE ? STEP_TEXT
                                                                  : STEP_WORD;
        return true;
    }
    return span_equals(name, SPAN("*")) || span_equals(name, SPAN("_"));
}

const struct spelling *spelling_compile(struct arena *arena, const struct event_layout *layout,
                                        const char *text)
{
    size_t values = 0;
    for (const char *at = text; *at; at++)
        values += *at == '{';
    struct spelling *spelling = arena_alloc(arena, sizeof *spelling + (values + 1) * sizeof(struct step));
    if (!spelling)
        return NULL;
    spelling->present = 0;
    struct span rest = span_of(text);
    for (size_t i = 0; i < values; i++) {
        struct step *step = &spelling->steps[i];
        *step = (struct step){.literal = span_take_until(&rest, '{')};
        if (!compile_value(layout, span_take_until(&rest, '}'), step))
            return NULL;
        spelling->present |= (uint16_t)(1U << step->field);
    }
    spelling->steps[values] = (struct step){.literal = rest, .kind = STEP_END};
    return spelling;
}

bool take_field_number(struct span *s, enum field_type type, int64_t *value)
{
    uint64_t digits;
    if (type == FIELD_HEX) {
        bool taken = take_hex(s, &digits);
        *value = taken ? (int64_t)digits : 0;
        return taken;
    }
    if (!take_integer(s, value))
        return false;
    if (type == FIELD_DEVICE && s->size > 1 && s->at[0] == ',' && is_digit(s->at[1])) {
        *s = span_skip(*s, 1);
        if (!take_decimal(s, &digits) || digits >> DEVICE_MINOR_BITS || (uint64_t)*value >> 32)
            return false;
        *value = *value << DEVICE_MINOR_BITS | (int64_t)digits;
    }
    return true;
}

struct match {
    union field_value *fields;
    const char *end;
    bool allow_more;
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
static inline __attribute__((always_inline)) const char *find_value_end(const struct step *step,
                                                                        const char *at, const char *end)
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

static inline void set_text(const struct match *match, const struct step *step, const char *at,
                            const char *end)
{
    if (step->field < EVENT_MAX_FIELDS)
        match->fields[step->field].text = span_between(at, end);
}

static inline bool may_stop_at(const struct match *match, const char *at)
{
    return at == match->end || (match->allow_more && (*at == ' ' || *at == ','));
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
            set_text(match, step, at, stop);
            if (match_from_value(match, step + 1, stop + literal_size))
                return true;
            bool may_go_on = match->retries_left > 1 && !(step->kind == STEP_WORD && *stop == ' ');
            match->retries_left -= may_go_on;
            stop = may_go_on ? find_value_end(step, stop + 1, end) : NULL;
        }
        if (!stop)
            return false;
        set_text(match, step, at, stop);
        at = stop + literal_size;
    }
    return may_stop_at(match, at);
}

bool spelling_match(const struct spelling *spelling, struct span payload, bool allow_more,
                    struct event *event)
{
    const struct step *first = spelling->steps;
    if (!span_starts_with(payload, first->literal))
        return false;
    struct match match = {event->fields, span_end(payload), allow_more, 0};
    event->present = spelling->present;
    if (match_from_value(&match, first, payload.at + first->literal.size))
        return true;
    match.retries_left = MAX_RETRIES;
    return match_from_value(&match, first, payload.at + first->literal.size);
}
