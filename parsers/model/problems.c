#include "parsers/model/trace.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static string_id intern_excerpt(struct trace *trace, struct span text)
{
    return trace_intern_or_none(trace, span_front(text, MAX_PROBLEM_TEXT));
}

static void add_row(struct trace *trace, enum problem_kind kind, struct problem_site site,
                    const char *message)
{
    struct problem_row row = {
        .line = site.line,
        .found_as = (uint32_t)trace->problems.rows.count,
        .kind = kind,
        .event = intern_excerpt(trace, site.event),
        .message = trace_intern(trace, span_of(message)),
        .text = intern_excerpt(trace, site.text),
    };
    trace_check(trace, VEC_PUSH(&trace->problems.rows, row));
}

static void add_not_read(struct trace *trace, const char *what)
{
    string_id *kinds = trace->problems.not_read, id = trace_intern(trace, span_of(what));
    size_t i = 0;
    while (i < MAX_NOT_READ - 1 && kinds[i] && kinds[i] != id)
        i++;
    kinds[i] = i < MAX_NOT_READ - 1 ? id : trace_intern(trace, SPAN("more"));
}

void problem_add(struct trace *trace, enum problem_kind kind, struct problem_site site, const char *format,
                 ...)
{
    if (kind == PROBLEM_UNMATCHED_END && trace->problems.starts_midway)
        return;
    if (kind != PROBLEM_NOT_READ && ++trace->problems.counts[kind] > MAX_PROBLEMS_OF_A_KIND)
        return;
    char message[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (kind == PROBLEM_NOT_READ)
        add_not_read(trace, message);
    else
        add_row(trace, kind, site, message);
}

void problem_add_late(struct trace *trace, const char *message)
{
    struct problems *problems = &trace->problems;
    size_t before = problems->rows.count;
    add_row(trace, PROBLEM_UNSUPPORTED_VALUE, (struct problem_site){0}, message);
    problems->late_rows += problems->rows.count > before;
    problems->counts[PROBLEM_UNSUPPORTED_VALUE] += problems->rows.count > before;
}

void problems_withdraw_late(struct problems *problems)
{
    problems->rows.count -= problems->late_rows;
    problems->counts[PROBLEM_UNSUPPORTED_VALUE] -= problems->late_rows;
    problems->late_rows = 0;
}

uint64_t problems_total(const struct problems *problems, bool warnings)
{
    uint64_t total = 0;
    for (int kind = 0; kind < PROBLEM_KIND_COUNT; kind++)
        total += (kind >= PROBLEM_FIRST_WARNING) == warnings ? problems->counts[kind] : 0;
    return total;
}

/* Rows without a line come last. */
static int compare_lines(const void *left, const void *right)
{
    const struct problem_row *a = left, *b = right;
    if (a->line != b->line)
        return a->line - 1 < b->line - 1 ? -1 : 1;
    return a->found_as < b->found_as ? -1 : 1;
}

void problems_finish(struct trace *trace)
{
    struct problems *problems = &trace->problems;
    for (int kind = 0; kind < PROBLEM_KIND_COUNT; kind++) {
        if (problems->counts[kind] <= MAX_PROBLEMS_OF_A_KIND)
            continue;
        char message[64];
        snprintf(message, sizeof message, "%" PRIu64 " more of this kind are not listed",
                 problems->counts[kind] - MAX_PROBLEMS_OF_A_KIND);
        add_row(trace, kind, (struct problem_site){0}, message);
    }
    if (problems->rows.count)
        qsort(problems->rows.items, problems->rows.count, sizeof *problems->rows.items, compare_lines);
}
