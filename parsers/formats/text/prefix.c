#include "parsers/formats/text/prefix.h"

#include "parsers/base/number.h"
#include "parsers/events/perf_names.h"

enum {
    MAX_PREFIX = 250, /* how far into a line the CPU column may be */
    COMM_WIDTH = 16,
    LATENCY_COMM_WIDTH = 8,
    MIN_FLAGS = 4,
    MAX_FLAGS = 8,
};

static bool take_blanks(struct span *s)
{
    size_t before = s->size;
    *s = span_trim_left(*s);
    return s->size < before;
}

static bool take_small_number(struct span *s, int32_t *number)
{
    uint64_t value;
    if (!take_decimal(s, &value) || value > INT32_MAX)
        return false;
    *number = (int32_t)value;
    return true;
}

static size_t digits_at_end(struct span s)
{
    size_t count = 0;
    while (count < s.size && is_digit(s.at[s.size - 1 - count]))
        count++;
    return count;
}

static bool take_number_from_end(struct span *s, int32_t *number)
{
    struct span digits = span_skip(*s, s->size - digits_at_end(*s));
    s->size -= digits.size;
    return take_small_number(&digits, number);
}

static bool take_char_from_end(struct span *s, char c)
{
    if (!s->size || s->at[s->size - 1] != c)
        return false;
    s->size--;
    return true;
}

bool take_timestamp(struct span *s, int64_t *ts, bool *ticks)
{
    size_t digits = 0;
    while (digits < s->size && is_digit(s->at[digits]))
        digits++;
    *ticks = digits == s->size || s->at[digits] != '.';
    return take_scaled(s, *ticks ? 0 : 9, ts);
}

static bool is_flag(char c)
{
    return c == '.' || is_word_char(c);
}

/* Layouts differ in where the context letter stands, but no other flag uses its letters. */
enum irq_context context_of_flags(struct span flags)
{
    if (flags.size < MIN_FLAGS || flags.size > MAX_FLAGS || !span_find_char(SPAN(".dDbX"), *flags.at))
        return CONTEXT_UNKNOWN;
    enum irq_context context = CONTEXT_TASK;
    for (size_t i = 0; i < flags.size; i++) {
        char flag = flags.at[i];
        if (!is_flag(flag))
            return CONTEXT_UNKNOWN;
        if (flag == 'h' || flag == 'H')
            context = CONTEXT_HARDIRQ;
        else if (flag == 's')
            context = CONTEXT_SOFTIRQ;
        else if (flag == 'z' || flag == 'Z')
            context = CONTEXT_NMI;
    }
    return context;
}

/* Where the "91.000250" starts that ends the text, with six decimals or nine; NULL if there is none. */
static const char *start_of_seconds(struct span text)
{
    size_t decimals = digits_at_end(text);
    text.size -= decimals;
    if ((decimals != 6 && decimals != 9) || !take_char_from_end(&text, '.') || !digits_at_end(text))
        return NULL;
    return span_end(text) - digits_at_end(text);
}

/* Consumes the flags column, or trace-cmd's raw "-0x9", if it comes next. */
static bool take_flags(struct span *s, unsigned joined_flags, struct prefix *prefix)
{
    struct span rest = span_trim_left(*s);
    uint64_t bits;
    if (span_take(&rest, SPAN("-0x")) && take_hex(&rest, &bits)) {
        prefix->task.context = context_of_bits(bits);
        *s = rest;
        return true;
    }
    size_t size = 0;
    while (size < rest.size && size <= MAX_FLAGS + 20 && is_flag(rest.at[size]))
        size++;
    bool joined = size > MAX_FLAGS && size < rest.size && rest.at[size] == ':', certain = false;
    if (joined) {
        const char *seconds = start_of_seconds((struct span){rest.at, size});
        size = seconds ? (size_t)(seconds - rest.at) : size;
        size -= digits_at_end((struct span){rest.at, size});
        certain = size > MIN_FLAGS;
        size = size > joined_flags ? size : joined_flags;
    }
    prefix->task.context = context_of_flags((struct span){rest.at, size});
    if (prefix->task.context == CONTEXT_UNKNOWN)
        return false;
    prefix->joined_flags = certain ? (unsigned)size : 0;
    *s = span_skip(rest, size);
    return true;
}

/* Consumes "91.000250:", or latency-format's "250us+:". */
static bool take_time_column(struct span *s, struct prefix *prefix, bool *plain)
{
    *plain = take_blanks(s);
    if (span_starts_with(*s, SPAN(OFF_CPU_TOTALS_SECONDS)) && span_find(*s, SPAN(OFF_CPU_EVENT))) {
        span_take_until(s, ':');
        *plain = false;
        prefix->ts = TIME_LIMIT;
        return true;
    }
    if (!take_timestamp(s, &prefix->ts, &prefix->ticks))
        return false;
    if (prefix->ticks && span_take(s, SPAN("us"))) {
        if (prefix->ts >= TIME_LIMIT / 1000)
            return false;
        prefix->ts *= 1000;
        prefix->ticks = *plain = false;
        if (s->size && span_find_char(SPAN(" +!#*@$"), *s->at))
            *s = span_skip(*s, 1);
    }
    return span_take_char(s, ':');
}

static bool take_time_and_body(struct span line, struct span rest, struct prefix *prefix)
{
    size_t task_size = (size_t)(rest.at - line.at);
    bool plain;
    if (!take_time_column(&rest, prefix, &plain))
        return false;
    prefix->task_size = plain ? task_size : 0;
    prefix->body = rest;
    return true;
}

/* Text wider than the name's column starts with the name of trace-cmd's instance. */
static void set_comm(struct span line, struct span comm, size_t width, struct prefix *prefix)
{
    comm = span_trim_left(comm);
    const char *instance_end = comm.size > width ? span_find(comm, SPAN(": ")) : NULL;
    if (instance_end)
        comm = span_trim_left(span_between(instance_end + 1, span_end(comm)));
    prefix->task.instance = instance_end != NULL;
    prefix->task.comm_start = (uint8_t)(comm.at - line.at);
    prefix->task.comm_size = span_equals(comm, SPAN("<XXX>")) ? 0 : (uint8_t)comm.size;
}

bool split_task(struct span text, struct span *comm, int32_t *tid)
{
    *comm = span_trim(text);
    return take_number_from_end(comm, tid) && take_char_from_end(comm, '-');
}

/* Consumes "(  400)" or "(-----)". */
static bool take_tgid(struct span *s, int32_t *pid)
{
    struct span rest = span_trim_left(*s);
    if (!span_take_char(&rest, '('))
        return false;
    rest = span_trim_left(rest);
    if (!take_small_number(&rest, pid)) {
        while (span_take_char(&rest, '-'))
            continue;
    }
    if (!span_take_char(&rest, ')'))
        return false;
    *s = rest;
    return true;
}

/* perf's number, which is -1 for a task that has exited. */
static bool take_perf_id(struct span *s, int32_t *id)
{
    if (!take_number_from_end(s, id))
        return false;
    if (take_char_from_end(s, '-'))
        *id = NO_TASK;
    return true;
}

/* "mixer 412" or "mixer 400/412". simpleperf puts a tab after the name. */
static bool parse_perf_task(struct span line, struct span text, struct prefix *prefix)
{
    if (!take_perf_id(&text, &prefix->task.tid) ||
        (take_char_from_end(&text, '/') && !take_perf_id(&text, &prefix->task.pid)) ||
        (text.size && !take_char_from_end(&text, ' ') && !take_char_from_end(&text, '\t')))
        return false;
    prefix->task.perf = true;
    /* A task whose name perf does not know is ":" and its number. */
    struct span comm = span_trim(text), number = comm;
    int64_t tid;
    if (span_take_char(&number, ':') && parse_integer(number, &tid) && tid == prefix->task.tid)
        comm.size = 0;
    set_comm(line, comm, MAX_PREFIX, prefix);
    return true;
}

/* What stands left of "[cpu]". */
static bool parse_task(struct span line, struct span text, struct prefix *prefix)
{
    text = span_trim_right(text);
    if (span_ends_with(text, SPAN(")"))) {
        const char *open = span_find_last(text, '(');
        struct span tgid = span_between(open ? open : span_end(text), span_end(text));
        if (!take_tgid(&tgid, &prefix->task.pid) || tgid.size)
            return false;
        text = span_between(text.at, open);
    }
    struct span comm;
    bool dead_in_perf = span_ends_with(text, SPAN(" -1")) || span_ends_with(text, SPAN("/-1"));
    if ((dead_in_perf && span_find(text, SPAN(":-1 "))) || !split_task(text, &comm, &prefix->task.tid))
        return parse_perf_task(line, text, prefix);
    if (span_ends_with(comm, SPAN("<XXX>-"))) {
        prefix->task.tid = NO_TASK;
        comm.size--;
    }
    set_comm(line, comm, COMM_WIDTH - 1, prefix);
    return true;
}

static bool take_cpu(struct span *s, struct prefix *prefix)
{
    uint64_t cpu;
    if (!take_decimal(s, &cpu))
        return false;
    prefix->task.cpu = cpu < CPU_LIMIT ? (uint16_t)cpu : CPU_LIMIT;
    return true;
}

/* perf's -F+misc prints a letter or two for the processor's mode. */
static bool is_perf_mode(struct span word)
{
    for (size_t i = 0; i < word.size; i++) {
        if (!span_find_char(SPAN("KUHGgMESp"), word.at[i]))
            return false;
    }
    return word.size && word.size < MIN_FLAGS;
}

static void take_perf_mode(struct span *s)
{
    struct span rest = span_trim_left(*s);
    if (is_perf_mode(span_take_word(&rest)))
        *s = rest;
}

/* "mixer-412 (400) [001] d.h2 91.000250:" and its relatives, with `at` on the bracket. */
static bool parse_around_bracket(struct span line, const char *at, unsigned joined_flags,
                                 struct prefix *prefix)
{
    struct span rest = span_between(at + 1, span_end(line));
    if (!take_cpu(&rest, prefix) || !span_take_char(&rest, ']'))
        return false;
    take_tgid(&rest, &prefix->task.pid);
    if (!take_flags(&rest, joined_flags, prefix))
        take_perf_mode(&rest);
    return take_time_and_body(line, rest, prefix) && parse_task(line, span_between(line.at, at), prefix);
}

/* "mixer-412 1d.h2. 250us+:", with `at` on the dash. */
static bool parse_latency(struct span line, const char *at, unsigned joined_flags, struct prefix *prefix)
{
    struct span rest = span_between(at + 1, span_end(line));
    if (!take_small_number(&rest, &prefix->task.tid) || !take_blanks(&rest) || !take_cpu(&rest, prefix) ||
        !rest.size || is_blank(*rest.at) || !take_flags(&rest, joined_flags, prefix))
        return false;
    set_comm(line, span_between(line.at, at), LATENCY_COMM_WIDTH, prefix);
    return take_time_and_body(line, rest, prefix);
}

static bool take_word_from_end(struct span *s, struct span *word)
{
    *s = span_trim_right(*s);
    const char *blank = span_find_last(*s, ' ');
    if (!blank)
        return false;
    *word = span_between(blank + 1, span_end(*s));
    *s = span_between(s->at, blank);
    return true;
}

/* The `verbose` option: "mixer 412 1 9 00000002 0000002a [15306f1b90] 1.250ms (+0.004ms):". */
static bool parse_verbose(struct span line, const char *at, struct prefix *prefix)
{
    struct span rest = span_between(at + 1, span_end(line)), left = span_between(line.at, at);
    uint64_t bits;
    if (!take_hex(&rest, &bits) || !span_take(&rest, SPAN("] ")) ||
        !take_timestamp(&rest, &prefix->ts, &prefix->ticks))
        return false;
    if (span_take(&rest, SPAN("ms")))
        prefix->ts /= 1000;
    if (!span_take(&rest, SPAN(" (+")) || !span_take_until(&rest, ')').size || !span_take_char(&rest, ':'))
        return false;
    enum { INDEX, PREEMPT, FLAGS, CPU, TID, COLUMN_COUNT };
    struct span columns[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        if (!take_word_from_end(&left, &columns[i]))
            return false;
    }
    if (!take_decimal(&columns[FLAGS], &bits) || !take_cpu(&columns[CPU], prefix) ||
        !take_small_number(&columns[TID], &prefix->task.tid))
        return false;
    prefix->task.context = context_of_bits(bits);
    prefix->body = rest;
    set_comm(line, span_trim_right(left), MAX_PREFIX, prefix);
    return true;
}

/* perf script -L prints the CPU without brackets. Only the columns' widths tell that from a name that ends in
 * a number: eight for the name, five or more for the tid, and three for the CPU. */
static void take_bare_cpu(struct span *task, struct prefix *prefix)
{
    enum { NAME_WIDTH = 8, LEAST_TID_WIDTH = 5, CPU_WIDTH = 3 };
    if (task->size < NAME_WIDTH + 1 + LEAST_TID_WIDTH + 1 + CPU_WIDTH || task->at[NAME_WIDTH] != ' ')
        return;
    struct span rest = span_front(*task, task->size - CPU_WIDTH - 1);
    struct span tid = span_trim_left(span_skip(rest, NAME_WIDTH)),
                cpu = span_trim_left(span_skip(*task, rest.size));
    if (*span_end(rest) != ' ' || !tid.size || !is_digit(span_end(tid)[-1]) || span_find_char(tid, ' ') ||
        !(is_digit(*tid.at) || *tid.at == '-'))
        return;
    if (take_cpu(&cpu, prefix) && !cpu.size)
        *task = rest;
    else
        prefix->task.cpu = NO_CPU;
}

/* "mixer 412 91.000250:", as perf prints a recording of one command, with `at` on the colon. */
static bool parse_without_cpu(struct span line, const char *at, struct prefix *prefix)
{
    const char *time = start_of_seconds(span_between(line.at, at));
    if (!time || time == line.at || time[-1] != ' ')
        return false;
    struct span columns = span_trim_right(span_between(line.at, time)), task = columns, mode;
    if (!take_word_from_end(&task, &mode) || !is_perf_mode(mode))
        task = columns;
    prefix->task.cpu = NO_CPU;
    task = span_trim_right(task);
    take_bare_cpu(&task, prefix);
    return take_time_and_body(line, span_between(span_end(columns), span_end(line)), prefix) &&
           parse_perf_task(line, task, prefix);
}

static struct prefix *cleared(struct prefix *prefix)
{
    *prefix = (struct prefix){.task = {.tid = NO_TASK, .pid = NO_TASK}};
    return prefix;
}

/* Names and payloads can hold anything, so the prefix is the first stretch that has all of its columns. */
static bool parse_from(struct span line, size_t start, unsigned joined_flags, struct prefix *prefix)
{
    bool is_of_dead_perf_task = span_starts_with(span_trim_left(line), SPAN(":-1 "));
    for (size_t i = start; i + 1 < line.size && i < MAX_PREFIX; i++) {
        const char *at = line.at + i;
        if (*at == '[' && (parse_around_bracket(line, at, joined_flags, cleared(prefix)) ||
                           parse_verbose(line, at, cleared(prefix))))
            return true;
        if (*at == '-' && !is_of_dead_perf_task && parse_latency(line, at, joined_flags, cleared(prefix)))
            return true;
        if (*at == ':' && !start && parse_without_cpu(line, at, cleared(prefix)))
            return true;
    }
    return false;
}

bool prefix_parse(struct span line, unsigned joined_flags, struct prefix *prefix)
{
    /* Where the name is padded to its column, nothing in it needs looking at. */
    bool padded = line.size > COMM_WIDTH + 1 && line.at[0] == ' ' && line.at[COMM_WIDTH] == '-' &&
                  is_digit(line.at[COMM_WIDTH + 1]);
    return (padded && parse_from(line, COMM_WIDTH, joined_flags, prefix)) ||
           parse_from(line, 0, joined_flags, prefix);
}

/* Its start shows as "-412 [0" or "-412 (  400) [0", and its end as "91.000250: name:". */
static bool is_time_then_name(struct span text, size_t colon)
{
    struct span rest = span_skip(text, colon + 1);
    return text.at[colon] == ':' && start_of_seconds(span_front(text, colon)) && take_blanks(&rest) &&
           span_take_word(&rest).size && span_take_char(&rest, ':');
}

bool holds_another_event(struct span payload)
{
    struct span rest = payload;
    do
        span_take_until(&rest, '[');
    while (rest.size && !is_digit(*rest.at));
    if (!rest.size || !span_find(payload, SPAN("  ")))
        return false;
    for (size_t i = 0; i < rest.size; i++) {
        if (is_time_then_name(rest, i))
            return true;
    }
    return false;
}

static bool starts_with_cpu_column(struct span text)
{
    return text.size > 4 && text.at[0] == '[' && digits_at_end(span_front(text, 4)) == 3 && text.at[4] == ']';
}

bool holds_part_of_prefix(struct span line)
{
    bool has_cpu = false;
    line = span_front(line, MAX_PREFIX);
    for (size_t i = 0; i < line.size; i++) {
        /* A CPU column and then a time are enough, since pasting may have replaced the blanks. */
        has_cpu |= starts_with_cpu_column(span_skip(line, i));
        if (has_cpu && line.at[i] == ':' && start_of_seconds(span_front(line, i)))
            return true;
        struct span rest = span_skip(line, i + 1);
        int32_t id;
        if (line.at[i] == '-' && take_small_number(&rest, &id) && take_blanks(&rest)) {
            take_tgid(&rest, &id);
            if (span_starts_with(span_trim_left(rest), SPAN("[0")))
                return true;
        } else if (is_time_then_name(line, i)) {
            return true;
        }
    }
    return false;
}
