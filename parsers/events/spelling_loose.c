/* Matches a payload to which a kernel has added fields that the spelling lacks. */
#include "parsers/events/pairs.h"
#include "parsers/events/spelling.h"
#include "parsers/events/spelling_steps.h"

struct match {
    union field_value *fields;
    int retries_left;
};

static struct span first_word(struct span text)
{
    return span_take_until(&text, ' ');
}

static struct span from_next_word(struct span text)
{
    span_take_until(&text, ' ');
    return span_trim_left(text);
}

/* A comma that ends a word goes with whichever field comes last before it. */
static struct span without_comma(struct span word)
{
    return (struct span){word.at, word.size - span_ends_with(word, SPAN(","))};
}

/* Consumes the words before the first that starts with `start`, and that start. A value without a key or
 * bracket could be any word, so only pairs are passed over before it. */
static bool take_word_start(struct span *text, struct span start)
{
    *text = span_trim_left(*text);
    while (text->size &&
           (start.size ? !span_starts_with(*text, start) : !!span_find_char(first_word(*text), '=')))
        *text = from_next_word(*text);
    return span_take(text, start);
}

/* The literal's part before its first blank must come at once; each later word may come after others. */
static bool take_literal(struct span *text, struct span literal)
{
    while (span_find_char(literal, ' ')) {
        if (!span_take(text, without_comma(span_take_until(&literal, ' '))))
            return false;
        span_take_char(text, ',');
        if (!span_take_char(text, ' '))
            return false;
        literal = span_trim_left(literal);
        struct span start = without_comma(first_word(literal));
        if (!take_word_start(text, start))
            return false;
        literal = span_skip(literal, start.size);
    }
    return span_take(text, literal);
}

/* What a value is followed by: the literal up to the end of its first word. */
static struct span opening_of(struct span literal)
{
    struct span word = first_word(span_trim_left(literal));
    return literal.size ? span_between(literal.at, span_end(word)) : literal;
}

static bool match_after_value(struct match *match, const struct step *step, struct span text);

static bool match_text(struct match *match, const struct step *step, struct span text)
{
    struct span opening = opening_of(step[1].literal);
    for (const char *from = text.at;; from++) {
        const char *stop =
            opening.size ? span_find(span_between(from, span_end(text)), opening) : span_end(text);
        if (!stop)
            return false;
        if (step->field < EVENT_MAX_FIELDS) {
            struct span value = span_between(text.at, stop);
            match->fields[step->field].text =
                step_text(step, step->type == FIELD_PHRASE ? unwrap_field_text(value) : value);
        }
        if (match_after_value(match, step, span_between(stop, span_end(text))))
            return true;
        if (!opening.size || match->retries_left-- <= 0)
            return false;
        from = stop;
    }
}

static struct span take_word(struct span *text, struct span next_literal)
{
    struct span word = without_comma(first_word(*text)), suffix = without_comma(first_word(next_literal));
    const char *stop = suffix.size ? span_find(word, suffix) : NULL;
    word = stop ? span_between(word.at, stop) : word;
    *text = span_skip(*text, word.size);
    return word;
}

static bool match_value(struct match *match, const struct step *step, struct span text)
{
    if (step->kind == STEP_END)
        return !text.size || *text.at == ' ' || *text.at == ',';
    if (step->kind == STEP_TEXT)
        return match_text(match, step, text);
    if (step->kind == STEP_NUMBER) {
        if (!take_field_number(&text, step->type, &match->fields[step->field].number))
            return false;
    } else {
        struct span word = take_word(&text, step[1].literal);
        if (step->type == FIELD_FUNCTION && span_take(&text, SPAN(" [")))
            span_take_until(&text, ']'); /* its module */
        if (step->field < EVENT_MAX_FIELDS)
            match->fields[step->field].text =
                word.size ? unwrap_field_text(word) : take_symbol_address(&text, word);
    }
    return match_after_value(match, step, text);
}

static bool match_after_value(struct match *match, const struct step *step, struct span text)
{
    return take_literal(&text, step[1].literal) && match_value(match, step + 1, text);
}

bool spelling_match_loosely(const struct spelling *spelling, struct span payload, struct event *event)
{
    const struct step *first = spelling->steps;
    struct span start = without_comma(first_word(first->literal));
    struct match match = {event->fields, MAX_RETRIES};
    event->present = spelling->present;
    event->dialect = spelling->dialect;
    return take_word_start(&payload, start) &&
           take_literal(&payload, span_skip(first->literal, start.size)) &&
           match_value(&match, first, payload);
}
