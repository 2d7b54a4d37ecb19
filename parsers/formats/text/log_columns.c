#include "parsers/formats/text/log_columns.h"

#include "parsers/base/number.h"
#include "parsers/formats/text/prefix.h"

/* "[   61.500010]", or the "[Sat Dec 26 07:00:00 2026]" of dmesg -T. */
static bool take_log_time(struct span *s)
{
    enum { DATE_SIZE = 24, MINUTES_COLON = 13 };
    struct span rest = *s;
    if (!span_take_char(&rest, '[') || !span_find_char(span_front(rest, DATE_SIZE + 1), ']'))
        return false;
    struct span time = span_trim_left(span_take_until(&rest, ']'));
    if (start_of_seconds(time) != time.at && !(time.size == DATE_SIZE && time.at[MINUTES_COLON] == ':'))
        return false;
    *s = rest;
    return true;
}

/* "Dec 26 07:00:00 host kernel: ", from syslog or the journal, whatever form the date has. */
static bool take_syslog_columns(struct span *s)
{
    const char *tag =
        s->size && is_word_char(*s->at) ? span_find(span_front(*s, 100), SPAN(" kernel: ")) : NULL;
    if (!tag || !span_find_char(span_between(s->at, tag), ':') ||
        span_find(span_between(s->at, tag), SPAN(": ")))
        return false;
    *s = span_between(tag + strlen(" kernel: "), span_end(*s));
    return true;
}

/* "[  T123]" or "[    C1]", with CONFIG_PRINTK_CALLER. dmesg puts a blank before it. */
static void take_log_caller(struct span *text)
{
    struct span rest = span_trim_left(*text);
    uint64_t number;
    if (!span_take_char(&rest, '['))
        return;
    rest = span_trim_left(rest);
    if ((span_take_char(&rest, 'T') || span_take_char(&rest, 'C')) && take_decimal(&rest, &number) &&
        span_take_char(&rest, ']'))
        *text = rest;
}

struct span without_log_columns(struct span line)
{
    take_syslog_columns(&line);
    struct span rest = line;
    if (rest.size > 3 && rest.at[0] == '<' && is_digit(rest.at[1]) && rest.at[2] == '>')
        rest = span_skip(rest, 3); /* the level, in pstore and on consoles */
    if (!take_log_time(&rest))
        return line;
    take_log_caller(&rest);
    span_take_char(&rest, ' ');
    return rest;
}
