#include "parsers/formats/text/body.h"

#include "parsers/base/number.h"
#include "parsers/events/pairs.h"

static struct span take_name(struct span *s)
{
    size_t size = 0;
    while (size < s->size && (is_word_char(s->at[size]) || span_find_char(SPAN(".+/-=$"), s->at[size])))
        size++;
    struct span name = {s->at, size};
    *s = span_skip(*s, size);
    return name;
}

static bool set_event(struct body *parsed, struct span name, struct span payload)
{
    parsed->name = name;
    parsed->payload = span_trim_left(payload);
    return true;
}

/* The function that writes markers, perhaps with an offset or a compiler's suffix. */
static bool names_marker_writer(struct span name)
{
    return span_take(&name, SPAN(MARKER_EVENT)) && (!name.size || *name.at == '+' || *name.at == '.');
}

/* What stands for a function where there are no symbols. */
static bool is_address(struct span name)
{
    uint64_t address;
    if (!name.size || *name.at != '0' || !take_hex(&name, &address))
        return false;
    return !name.size || span_equals(name, SPAN("s"));
}

bool is_stack_event(struct span name)
{
    return span_equals(name, SPAN(KERNEL_STACK_EVENT)) || span_equals(name, SPAN(USER_STACK_EVENT));
}

bool is_print_event(struct span name)
{
    return span_equals(name, SPAN("print")) || span_equals(name, SPAN("bprint")) ||
           span_equals(name, SPAN("bputs"));
}

/* trace-cmd prints a marker as "print: WRITER: text", or with -R as "print: ip=WRITER buf=text". A driver's
 * trace_printk is a marker only if its function is named like the kernel's. */
static bool set_print_event(struct body *parsed, struct span name, struct span payload)
{
    struct span rest = span_trim_left(payload);
    bool raw = span_take(&rest, SPAN("ip="));
    struct span writer = take_name(&rest);
    if (raw)
        writer = take_symbol_address(&rest, writer);
    bool is_marker = names_marker_writer(writer) || (is_address(writer) && span_equals(name, SPAN("print")));
    if (is_marker && span_take(&rest, raw ? SPAN(" buf=") : SPAN(":")))
        return set_event(parsed, SPAN(MARKER_EVENT), rest);
    return set_event(parsed, name, payload);
}

static bool set_named_event(struct body *parsed, struct span name, struct span payload)
{
    if (is_print_event(name))
        return set_print_event(parsed, name, payload);
    return set_event(parsed, names_marker_writer(name) || is_address(name) ? SPAN(MARKER_EVENT) : name,
                     payload);
}

/* "[period] sched:sched_switch: ...", or "cycles:ppp: ..." for a sample. */
static bool parse_perf_body(struct span body, struct body *parsed)
{
    struct span rest = body;
    uint64_t period;
    if (take_decimal(&rest, &period) && span_take_char(&rest, ' '))
        body = span_trim_left(rest);
    struct span name = take_name(&body);
    if (!name.size || !span_take_char(&body, ':'))
        return false;
    rest = body;
    struct span second = take_name(&rest);
    if (!second.size || !span_take_char(&rest, ':'))
        return set_named_event(parsed, name, body);
    bool modifiers = strspn(second.at, "ukhpPGHSD") == second.size;
    return set_named_event(parsed, modifiers ? name : second, rest);
}

/* "sys_read" is the kernel's short way to print sys_enter_read and sys_exit_read. */
static bool set_syscall_event(struct body *parsed, struct span prefix, struct span call, struct span payload)
{
    if (prefix.size + call.size > sizeof parsed->room)
        return false;
    memcpy(platform_copy(parsed->room, prefix.at, prefix.size), call.at, call.size);
    return set_event(parsed, (struct span){parsed->room, prefix.size + call.size}, payload);
}

static bool parse_nameless_body(struct span body, struct body *parsed)
{
    if (span_take(&body, SPAN("<stack trace>")))
        return set_event(parsed, SPAN(KERNEL_STACK_EVENT), body);
    if (span_take(&body, SPAN("<user stack trace>")))
        return set_event(parsed, SPAN(USER_STACK_EVENT), body);
    if (span_starts_with(body, SPAN("# ")) && span_find(body, SPAN(" buf:")))
        return set_event(parsed, SPAN("raw_data"), body);
    if (span_starts_with(body, SPAN("Unknown type ")) || span_starts_with(body, SPAN("[UNKNOWN EVENT")))
        return set_event(parsed, SPAN("unknown"), body);

    struct span rest = body, word = take_name(&rest), call = word;
    if (span_take(&call, SPAN("sys_")) && span_take(&rest, SPAN(" -> ")))
        return set_syscall_event(parsed, SPAN("sys_exit_"), call, rest);
    if (call.size < word.size && span_ends_with(rest, SPAN(")")) && span_take_char(&rest, '('))
        return set_syscall_event(parsed, SPAN("sys_enter_"), call, (struct span){rest.at, rest.size - 1});

    if (span_take(&rest, SPAN(" [")))
        span_take_until(&rest, ']'); /* the function's module */
    if (word.size && span_take_char(&rest, ':'))
        return set_named_event(parsed, word, rest);
    bool with_arguments = span_starts_with(rest, SPAN("(")) && span_find(rest, SPAN(") <-"));
    bool is_call = !span_trim(rest).size || span_starts_with(rest, SPAN(" <-")) || with_arguments;
    return word.size && is_call && set_event(parsed, SPAN(FUNCTION_EVENT), body);
}

bool body_parse(struct span body, bool perf, struct body *parsed)
{
    body = span_trim_left(body);
    if (span_take(&body, SPAN("(+"))) { /* trace-cmd's --ts-diff */
        span_take_until(&body, ')');
        body = span_trim_left(body);
    }
    if (perf)
        return parse_perf_body(body, parsed);
    struct span rest = body, name = take_name(&rest);
    if (name.size && span_take_char(&rest, ':'))
        return set_named_event(parsed, name, rest);
    return parse_nameless_body(body, parsed);
}
