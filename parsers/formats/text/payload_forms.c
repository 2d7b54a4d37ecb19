#include "parsers/formats/text/payload_forms.h"

#include "parsers/base/number.h"
#include "parsers/events/pairs.h"

static bool is_key_char(char c)
{
    return is_word_char(c) || c == '-';
}

static bool is_key(struct span word)
{
    for (size_t i = 0; i < word.size; i++) {
        if (!is_key_char(word.at[i]))
            return false;
    }
    return word.size && !is_digit(*word.at) && *word.at != '-' && span_end(word)[-1] != '-';
}

static bool may_precede_key(char c)
{
    return is_blank(c) || c == ',' || c == ';' || c == '[' || c == '(' || c == '{';
}

/* A colon also stands in names, such as "kworker/0:1" and "pool:idle". */
static bool colon_ends_key(struct span after)
{
    return !after.size || is_blank(*after.at) || is_digit(*after.at) || *after.at == '-';
}

/* Nor is there a key in a list of bytes, as in "buf: 0x1000 (a3:20:ff)". */
static bool starts_bytes(struct span before, struct span key, struct span after)
{
    return span_ends_with(before, SPAN(" (")) && key.size == 2 && after.size > 2 &&
           span_find_char(SPAN(":)"), after.at[2]);
}

/* The end of the quoted string that `text` starts with; NULL if it starts with none. If one does not end,
 * no later one can, and `*may_close` saves looking. */
static const char *closing_quote(struct span text, bool *may_close)
{
    if (!*may_close || !span_take_char(&text, '"'))
        return NULL;
    for (const char *quote; (quote = span_find_char(text, '"'));) {
        text = span_between(quote + 1, span_end(text));
        if (!text.size || may_precede_key(*text.at) || *text.at == ')' || *text.at == ']' ||
            span_starts_with(text, SPAN("...")))
            return quote;
    }
    *may_close = false;
    return NULL;
}

/* The first such mark that is not in a quoted string. */
static const char *find_mark(struct span text, char mark, bool *may_close)
{
    const char *found = span_find_char(text, mark), *opening;
    while (found && (opening = span_find(span_between(text.at, found), SPAN(" \"")))) {
        const char *closing = closing_quote(span_between(opening + 1, span_end(text)), may_close);
        if (!closing)
            break;
        text = span_between(closing, span_end(text));
        found = found < closing ? span_find_char(text, mark) : found;
    }
    return found;
}

struct found_key {
    struct span name; /* `at` is NULL if there is none */
    const char *value;
};

/* The word that `text` ends with. In "work struct" that is "work". */
static struct span last_key_word(struct span text)
{
    text.size -= span_ends_with(text, SPAN(" struct")) ? strlen(" struct") : 0;
    const char *start = span_end(text);
    while (start > text.at && is_key_char(start[-1]))
        start--;
    return span_between(start, span_end(text));
}

/* The first key in `text` before this mark. Only with `at_start` can it be the very first word. */
static struct found_key find_key(struct span text, char mark, bool at_start, bool *may_close)
{
    for (const char *found, *from = text.at;
         (found = find_mark(span_between(from, span_end(text)), mark, may_close)); from = found + 1) {
        struct span after = span_between(found + 1, span_end(text));
        const char *end = mark == '=' && found > text.at && found[-1] == ' ' ? found - 1 : found;
        struct span key = last_key_word(span_between(text.at, end)), before = span_between(text.at, key.at);
        bool marks_key = mark == '='
                             ? !span_starts_with(after, SPAN("=")) && !span_starts_with(after, SPAN(">"))
                             : colon_ends_key(after) && !starts_bytes(before, key, after);
        if (marks_key && is_key(key) && (before.size ? may_precede_key(key.at[-1]) : at_start))
            return (struct found_key){key, after.at};
    }
    return (struct found_key){{0}};
}

static bool take_last(struct span *text, const char *choices)
{
    bool taken = text->size && span_end(*text)[-1] && strchr(choices, span_end(*text)[-1]);
    text->size -= taken;
    return taken;
}

/* Leaves out what only stands between one field and the next. */
static struct span bare_value(struct span text)
{
    static const char brackets[][2] = {"[]", "()", "{}"};
    take_last(&text, "[({");
    text = span_trim(text);
    if (span_ends_with(text, SPAN(" ==>")) || span_ends_with(text, SPAN(" ->")) ||
        span_ends_with(text, SPAN(" =>")))
        text.size = (size_t)(span_find_last(text, ' ') - text.at);
    take_last(&text, ",;");
    /* Prose may follow a value in brackets: "dev = (8,0), checkpoint for Sync". */
    const char *closed = span_starts_with(text, SPAN("(")) ? span_find(text, SPAN("), ")) : NULL;
    if (closed && closed + 3 < span_end(text) && closed[3] != '(')
        text = span_between(text.at, closed + 1);
    for (size_t i = 0; i < COUNT_OF(brackets); i++) {
        if (text.size && span_end(text)[-1] == brackets[i][1] && !span_find_char(text, brackets[i][0]))
            text.size--;
    }
    return span_trim_right(text);
}

/* A number or a function with its offset is a whole value, so a key may follow it in any form, as in
 * "pages:1 reason:local" or "location=tcp_v4_rcv+0x9c/0x1090 reason: NO_SOCKET". */
static void add_value(struct values *values, struct span name, struct span value)
{
    struct span rest = value, first = span_take_until(&rest, ' ');
    int64_t number;
    bool is_function = span_find(first, SPAN("+0x"));
    if (is_function && span_starts_with(rest, SPAN("[")))
        span_take_until(&rest, ' '); /* its module */
    struct span key = span_take_until(&rest, ':');
    bool has_another = rest.size && is_key(key) && (is_function || parse_integer(first, &number)) &&
                       !span_ends_with(name, SPAN("comm")) && !span_ends_with(name, SPAN("name"));
    values_add(values, name,
               text_value(has_another ? span_trim_right(span_between(value.at, key.at)) : value));
    if (has_another)
        values_add(values, key, text_value(span_trim_left(rest)));
}

static void add_marked(struct values *values, struct span text, struct found_key key, char mark)
{
    bool may_close = true;
    while (key.name.at) {
        struct span rest = span_between(key.value, span_end(text)), value = span_trim_left(rest);
        const char *quote = closing_quote(value, &may_close);
        const char *from = quote ? quote : mark == '=' ? past_keys_in_name(text, key.name, rest.at) : rest.at;
        struct found_key next = find_key(span_between(from, span_end(text)), mark, false, &may_close);
        if (quote)
            values_add(values, key.name, text_value(span_between(value.at + 1, quote)));
        else
            add_value(values, key.name,
                      bare_value(span_between(rest.at, next.name.at ? next.name.at : span_end(text))));
        key = next;
    }
}

static struct span take_token(struct span *text)
{
    *text = span_trim_left(*text);
    struct span token = span_take_until(text, ' ');
    /* It is part of a key, as in "work struct 0x1f". */
    if (span_equals(token, SPAN("struct")))
        token = span_take_until(text, ' ');
    take_last(&token, ",;:");
    return token;
}

static bool is_in_capitals(struct span word)
{
    for (size_t i = 0; i < word.size; i++) {
        if (word.at[i] >= 'a' && word.at[i] <= 'z')
            return false;
    }
    return true;
}

/* Prose has words too, so at least half of the values must be no words. */
static bool add_words(struct values *values, struct span text)
{
    size_t first = values->all.count, numbers = 0;
    struct span key = take_token(&text), value = take_token(&text), next = take_token(&text);
    /* Fields that go by their places have flags among them, as in "8,0 WS 4096 () 2048 + 8". */
    bool is_positional = key.size && is_digit(*key.at);
    while (value.size) {
        bool is_pair = is_key(key) && !(is_positional && is_in_capitals(key)) &&
                       !(is_key(value) && next.size && !is_key(next) && *next.at != '[');
        if (is_pair) {
            values_add(values, key, text_value(value));
            numbers += !is_key(value);
            value = next;
            next = take_token(&text);
        }
        key = value;
        value = next;
        next = take_token(&text);
    }
    if (numbers && 2 * numbers >= values->all.count - first)
        return true;
    values->all.count = first;
    return false;
}

/* One form may give way to another, as in "dev 8,0 ino 12 flags=0x1" or "bdi 8:0: ino=12". */
enum payload_form values_add_printed(struct values *values, struct span payload)
{
    struct found_key equals = find_key(payload, '=', true, &(bool){true});
    struct span before = equals.name.at ? span_between(payload.at, equals.name.at) : payload;
    struct found_key colon = find_key(before, ':', true, &(bool){true});
    struct span words = colon.name.at ? span_between(payload.at, colon.name.at) : before;
    bool has_words = add_words(values, words);
    /* A word and a colon with nothing after them are a heading. */
    if (colon.name.at && span_trim(span_between(colon.value, span_end(before))).size)
        add_marked(values, before, colon, ':');
    add_marked(values, payload, equals, '=');
    return equals.name.at ? FORM_EQUALS : colon.name.at ? FORM_COLONS : has_words ? FORM_WORDS : FORM_NONE;
}
