#include "parsers/events/pairs.h"

#include "parsers/events/field_values.h"

/* The next key that starts a word, with the bracket before it if it is one like softirq's "[action=RCU]".
 * `at` is NULL if there is none. */
static struct span find_key(struct span text, bool starts_word)
{
    for (const char *equals, *from = text.at;
         (equals = span_find_char(span_between(from, span_end(text)), '=')); from = equals + 1) {
        const char *start = equals;
        while (start > text.at && (is_word_char(start[-1]) || start[-1] == '-'))
            start--;
        if (start == equals || is_digit(*start) || *start == '-' || equals[-1] == '-')
            continue;
        if (start > text.at && start[-1] == '[')
            start--;
        if (start == text.at ? starts_word : is_blank(start[-1]))
            return span_between(start, equals);
    }
    return (struct span){0};
}

static int count_key(struct span payload, struct span key)
{
    int count = 0;
    for (struct span found = find_key(payload, true); found.at;
         found = find_key(span_between(span_end(found), span_end(payload)), false))
        count += span_equals(found, key);
    return count;
}

/* The kernel prints no key twice. And where a task's number follows its name, as in "next_comm=a next_pid=7",
 * nothing stands between the two. */
const char *past_keys_in_name(struct span payload, struct span key, const char *value)
{
    enum { MAX_SEARCHED = 1024 }; /* which keeps the time linear */
    if (!span_ends_with(key, SPAN("comm")) || payload.size > MAX_SEARCHED)
        return value;
    struct span whose = {key.at, key.size - strlen("comm")};
    struct span inner = find_key(span_between(value, span_end(payload)), false);
    const char *past = value;
    while (inner.at) {
        struct span next = find_key(span_between(span_end(inner), span_end(payload)), false), word = next;
        if ((next.at ? next.at - 1 : span_end(payload)) - value > LONGEST_TASK_NAME)
            break;
        bool number_follows = next.at && span_take(&word, whose) && span_equals(word, SPAN("pid"));
        bool is_repeated = count_key(span_between(payload.at, key.at), inner) ||
                           count_key(span_between(span_end(inner), span_end(payload)), inner);
        if ((number_follows || is_repeated) && count_key(payload, key) == 1)
            past = span_end(inner) + 1;
        if (number_follows && count_key(payload, next) == 1)
            break;
        inner = next;
    }
    return past;
}

bool take_pair(struct span *text, struct span payload, struct pair *pair)
{
    struct span key = text->size ? find_key(*text, true) : (struct span){0};
    if (!key.at)
        return false;
    struct span rest = span_between(span_end(key) + 1, span_end(*text));
    const char *next =
        find_key(span_between(past_keys_in_name(payload, key, rest.at), span_end(rest)), false).at;
    struct span value = span_trim_right(span_between(rest.at, next ? next : span_end(rest)));
    if (span_ends_with(value, SPAN(" ==>")))
        value.size -= 4;
    if (span_take_char(&key, '[') && span_ends_with(value, SPAN("]")))
        value.size--;
    *pair = (struct pair){key, value};
    *text = span_between(next ? next : span_end(rest), span_end(rest));
    return true;
}

struct span before_pairs(struct span text)
{
    const char *key = find_key(text, false).at;
    return key ? span_trim_right(span_between(text.at, key)) : text;
}

struct span take_symbol_address(struct span *text, struct span name)
{
    if (!span_starts_with(*text, SPAN(" (0x")))
        return name;
    *text = span_skip(*text, strlen(" ("));
    struct span address = span_take_until(text, ')');
    return name.size ? name : address;
}
