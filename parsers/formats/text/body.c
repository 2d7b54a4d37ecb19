#include "parsers/formats/text/body.h"

#include "parsers/base/number.h"
#include "parsers/events/pairs.h"
#include "parsers/formats/text/perf_script.h"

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
    if (raw && span_take(&rest, SPAN(" ("))) /* the `fields` option repeats it in decimal */
        span_take_until(&rest, ')');
    bool is_marker = names_marker_writer(writer) || (is_address(writer) && span_equals(name, SPAN("print")));
    if (is_marker && span_take(&rest, raw ? SPAN(" buf=") : SPAN(":")))
        return set_event(parsed, SPAN(MARKER_EVENT), rest);
    return set_event(parsed, name, payload);
}

static bool set_named_event(struct body *parsed, struct span name, struct span payload)
{
    if (is_print_event(name))
        return set_print_event(parsed, name, payload);
    if (names_marker_writer(name) || is_address(name))
        return set_event(parsed, SPAN(MARKER_EVENT), payload);
    /* trace_printk is named after its caller, to which the sym-offset option adds the place. */
    const char *offset = span_find(name, SPAN("+0x"));
    return set_event(parsed, offset && offset > name.at ? span_between(name.at, offset) : name, payload);
}

/* Without a CPU column there is little else to tell perf's lines from damaged ones. */
static bool parse_perf_body(struct span body, bool has_cpu, struct body *parsed)
{
    if (!perf_parse_body(body, parsed))
        return false;
    return parsed->kind != BODY_EVENT ||
           ((has_cpu || parsed->has_system) && set_named_event(parsed, parsed->name, parsed->payload));
}

/* "sys_read" is the kernel's short way to print sys_enter_read and sys_exit_read. */
static bool set_syscall_event(struct body *parsed, struct span prefix, struct span call, struct span payload)
{
    if (prefix.size + call.size > sizeof parsed->room)
        return false;
    memcpy(platform_copy(parsed->room, prefix.at, prefix.size), call.at, call.size);
    return set_event(parsed, (struct span){parsed->room, prefix.size + call.size}, payload);
}

static bool parse_stack_or_syscall(struct span body, struct body *parsed)
{
    if (span_take(&body, SPAN("<stack trace>")))
        return set_event(parsed, SPAN(KERNEL_STACK_EVENT), body);
    if (span_take(&body, SPAN("<user stack trace>")))
        return set_event(parsed, SPAN(USER_STACK_EVENT), body);
    if (!span_take(&body, SPAN("sys_")))
        return false;
    struct span call = take_name(&body);
    if (span_take(&body, SPAN(" -> ")))
        return set_syscall_event(parsed, SPAN("sys_exit_"), call, body);
    body = span_trim_right(body);
    return span_ends_with(body, SPAN(")")) && span_take_char(&body, '(') &&
           set_syscall_event(parsed, SPAN("sys_enter_"), call, (struct span){body.at, body.size - 1});
}

static bool take_column(struct span *s, int64_t *thousandths)
{
    *s = span_trim_left(*s);
    return take_scaled(s, 3, thousandths) && (!s->size || *s->at == ' ');
}

/* The runtime, the noise, the share that was left, the longest noise and five counts. */
static bool is_osnoise_sample(struct span body)
{
    enum { COLUMNS = 9 };
    int64_t ignored;
    int columns = 0;
    while (body.size && take_column(&body, &ignored))
        columns++;
    return columns == COLUMNS && !body.size;
}

/* "412:120:R   + [001]    77: 49:R irq/30-disk", with the arrow that tells which event it is. */
static bool is_wakeup_tracer_line(struct span body, struct span arrow)
{
    uint64_t tid;
    return take_decimal(&body, &tid) && span_take_char(&body, ':') && span_find(span_front(body, 16), arrow);
}

/* The name of an entry that a tracer prints in a form of its own; NULL if this is none. */
static const char *tracer_entry_name(struct span body)
{
    struct span rest = body;
    uint64_t number;
    if (span_starts_with(body, SPAN("# ")) && span_find(body, SPAN(" buf:")))
        return "raw_data";
    if (span_starts_with(body, SPAN("Unknown type ")) || span_starts_with(body, SPAN("[UNKNOWN EVENT")))
        return "unknown";
    if (span_take_char(&rest, '#') && take_decimal(&rest, &number)) {
        rest = span_trim_left(rest);
        if (span_starts_with(rest, SPAN("context ")) && span_ends_with(rest, SPAN(" ns")))
            return "timerlat";
        return span_starts_with(rest, SPAN("inner/outer(us):")) ? "hwlat" : NULL;
    }
    if (is_wakeup_tracer_line(body, SPAN(" + [")))
        return "wakeup";
    if (is_wakeup_tracer_line(body, SPAN(" ==> [")))
        return "context_switch";
    return is_osnoise_sample(body) ? "osnoise" : NULL;
}

/* Consumes " [module]", and the sym-addr option's " <ffffffffa83561a1>", where they follow a function. */
static void take_symbol_details(struct span *s)
{
    if (span_take(s, SPAN(" [")))
        span_take_until(s, ']');
    struct span rest = *s;
    uint64_t address;
    if (span_take(&rest, SPAN(" <")) && take_hex(&rest, &address) && span_take_char(&rest, '>'))
        *s = rest;
}

static bool parse_nameless_body(struct span body, struct body *parsed)
{
    if (parse_stack_or_syscall(body, parsed))
        return true;
    if (span_starts_with(body, SPAN("UNKNOWN TYPE "))) {
        parsed->kind = BODY_UNPRINTED;
        return set_event(parsed, SPAN("unknown"), body);
    }
    struct span rest = body, word = take_name(&rest);
    take_symbol_details(&rest);
    if (word.size && span_take_char(&rest, ':'))
        return set_named_event(parsed, word, rest);
    bool with_arguments = span_starts_with(rest, SPAN("(")) &&
                          (span_find(rest, SPAN(") <-")) || span_ends_with(rest, SPAN(")")));
    bool is_call = !span_trim(rest).size || span_starts_with(rest, SPAN(" <-")) || with_arguments;
    return word.size && is_call && set_event(parsed, SPAN(FUNCTION_EVENT), body);
}

bool body_parse(struct span body, const struct task_columns *task, struct body *parsed)
{
    parsed->kind = BODY_EVENT;
    body = span_trim_left(body);
    if (span_take(&body, SPAN("(+"))) { /* trace-cmd's --ts-diff */
        span_take_until(&body, ')');
        body = span_trim_left(body);
    }
    if (task->perf)
        return parse_perf_body(body, task->cpu != NO_CPU, parsed);
    const char *entry = body.size && !(*body.at >= 'a' && *body.at <= 'z') ? tracer_entry_name(body) : NULL;
    if (entry)
        return set_event(parsed, span_of(entry), body);
    struct span rest = body, name = take_name(&rest);
    if (name.size && span_take_char(&rest, ':'))
        return set_named_event(parsed, name, rest);
    return parse_nameless_body(body, parsed);
}

void body_parse_comment(struct span text, struct body *parsed)
{
    parsed->kind = BODY_EVENT;
    if (parse_stack_or_syscall(text, parsed))
        return;
    struct span rest = text, name = span_take_word(&rest);
    bool named =
        name.size && !span_equals(name, SPAN("trace_event_clock_sync")) && span_take(&rest, SPAN(": "));
    parsed->name = named ? name : SPAN(MARKER_EVENT);
    parsed->payload = named ? rest : text;
}
