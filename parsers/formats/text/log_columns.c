#include "parsers/formats/text/log_columns.h"

#include "parsers/base/number.h"

/* Seconds, or hours and minutes. */
static bool holds_time(struct span text)
{
    for (size_t i = 1; i + 2 < text.size; i++) {
        if ((text.at[i] == '.' || text.at[i] == ':') && is_digit(text.at[i - 1]) &&
            is_digit(text.at[i + 1]) && is_digit(text.at[i + 2]))
            return true;
    }
    return false;
}

/* "[   61.500010]", or any other time in brackets, such as the "[Sat Dec 26 07:00:00 2026]" of dmesg -T. */
static bool take_log_time(struct span *s)
{
    enum { LONGEST_TIME = 32 };
    struct span rest = *s;
    if (!span_take_char(&rest, '[') || !span_find_char(span_front(rest, LONGEST_TIME + 1), ']') ||
        !holds_time(span_take_until(&rest, ']')) || span_starts_with(rest, SPAN("-")))
        return false;
    *s = rest;
    return true;
}

/* "2026-12-26T07:00:00,123456+00:00", from dmesg --time-format iso. */
static bool take_iso_time(struct span *s)
{
    enum { SIZE = 32, DATE_SIZE = 10, COMMA = 19 };
    bool is_time = s->size > SIZE && is_digit(*s->at) && s->at[DATE_SIZE] == 'T' && s->at[COMMA] == ',' &&
                   s->at[SIZE] == ' ';
    *s = span_skip(*s, is_time ? SIZE : 0);
    return is_time;
}

/* "<4>", in pstore and on consoles. */
static bool take_log_level(struct span *s)
{
    bool is_level =
        s->size > 3 && s->at[0] == '<' && is_digit(s->at[1]) && s->at[2] == '>' && s->at[3] != '-';
    *s = span_skip(*s, is_level ? 3 : 0);
    return is_level;
}

static bool take_colour(struct span *s)
{
    enum { LONGEST_CODE = 12 };
    const char *end =
        span_starts_with(*s, SPAN("\33[")) ? span_find_char(span_front(*s, LONGEST_CODE), 'm') : NULL;
    if (end)
        *s = span_between(end + 1, span_end(*s));
    return end;
}

/* "Dec 26 07:00:00 host kernel: ", from syslog or the journal, whatever form the date has. */
static bool take_syslog_columns(struct span *s)
{
    const char *tag =
        s->size && is_word_char(*s->at) ? span_find(span_front(*s, 100), SPAN(" kernel: ")) : NULL;
    if (!tag || !span_find_char(span_between(s->at, tag), ':') ||
        span_find(span_between(s->at, tag + 1), SPAN(": ")))
        return false;
    *s = span_between(tag + strlen(" kernel: "), span_end(*s));
    return true;
}

/* "[  T123]" or "[    C1]", with CONFIG_PRINTK_CALLER. */
static bool take_log_caller(struct span *s)
{
    struct span rest = *s;
    uint64_t number;
    if (!span_take_char(&rest, '['))
        return false;
    rest = span_trim_left(rest);
    if (!(span_take_char(&rest, 'T') || span_take_char(&rest, 'C')) || !take_decimal(&rest, &number) ||
        !span_take_char(&rest, ']') || span_starts_with(rest, SPAN("-")))
        return false;
    *s = rest;
    return true;
}

struct span without_log_columns(struct span line)
{
    enum { MOST_COLUMNS = 8 };
    take_syslog_columns(&line);
    for (int i = 0; i < MOST_COLUMNS; i++) {
        if (take_log_time(&line) || take_iso_time(&line) || take_log_caller(&line))
            span_take_char(&line, ' ');
        else if (!take_log_level(&line) && !take_colour(&line))
            break;
    }
    return line;
}
