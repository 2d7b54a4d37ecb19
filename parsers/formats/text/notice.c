#include "parsers/formats/text/notice.h"

#include "parsers/base/number.h"

/* "900/1200   #P:4": events in the buffer, events written, CPUs. */
static struct notice_line parse_counts(struct span text)
{
    struct notice_line notice = {NOTICE_COUNTS};
    uint64_t written;
    if (!take_decimal(&text, &notice.events) || !span_take_char(&text, '/') || !take_decimal(&text, &written))
        return (struct notice_line){NOTICE_IGNORED};
    notice.lost = written > notice.events ? written - notice.events : 0;
    const char *cpus = span_find(text, SPAN("#P:"));
    if (cpus) {
        text = span_between(cpus + 3, span_end(text));
        take_decimal(&text, &notice.cpus);
    }
    return notice;
}

static struct notice_line parse_comment(struct span line)
{
    struct notice_line notice = {NOTICE_LOST};
    if (span_starts_with(line, SPAN("# tracer:")))
        return (struct notice_line){NOTICE_HEADER};
    if (span_take(&line, SPAN("# entries-in-buffer/entries-written: ")))
        return parse_counts(line);
    if (span_take(&line, SPAN("# latency: "))) {
        span_take_until(&line, '#');
        return parse_counts(line);
    }
    if (span_take(&line, SPAN("##### CPU ")) && take_decimal(&line, &notice.cpu) &&
        span_starts_with(line, SPAN(" buffer started")))
        return notice;
    return (struct notice_line){NOTICE_IGNORED};
}

/* "CPU:2 [LOST 57 EVENTS]" from the kernel, "CPU:2 [57 EVENTS DROPPED]" from trace-cmd. */
static struct notice_line parse_loss(struct span line)
{
    struct notice_line notice = {NOTICE_LOST};
    const char *instance_end = span_find(line, SPAN(": "));
    if (instance_end)
        line = span_trim_left(span_between(instance_end + 1, span_end(line)));
    if (!span_take(&line, SPAN("CPU:")) || !take_decimal(&line, &notice.cpu) || !span_take(&line, SPAN(" [")))
        return (struct notice_line){NOTICE_NONE};
    bool kernel = span_take(&line, SPAN("LOST "));
    if (take_decimal(&line, &notice.lost))
        span_take_char(&line, ' ');
    return span_equals(line, kernel ? SPAN("EVENTS]") : SPAN("EVENTS DROPPED]"))
               ? notice
               : (struct notice_line){NOTICE_NONE};
}

static bool is_remark(struct span line)
{
    uint64_t number;
    if (span_take(&line, SPAN("version = ")))
        return take_decimal(&line, &number) && !line.size;
    if (span_take(&line, SPAN("CPU ")))
        return take_decimal(&line, &number) && span_equals(line, SPAN(" is empty"));
    return span_equals(line, SPAN("---------------------------------")) || /* around a dump in the log */
           span_equals(line, SPAN("(ftrace buffer empty)")) ||
           span_equals(line, SPAN("PERF_RECORD_FINISHED_ROUND")) || span_equals(line, SPAN("TRACE:")) ||
           span_starts_with(line, SPAN("capturing trace..."));
}

struct notice_line notice_parse(struct span line)
{
    line = span_trim(line);
    struct notice_line notice = {NOTICE_HEADER};
    struct span rest = line;
    if (span_starts_with(line, SPAN("#")))
        return parse_comment(line);
    if (span_take(&rest, SPAN("cpus=")) && take_decimal(&rest, &notice.cpus) && !rest.size)
        return notice;
    if (span_equals(line, SPAN("Dumping ftrace buffer:")))
        return notice;
    if (span_equals(line, SPAN("[LINE TOO BIG]")))
        return (struct notice_line){NOTICE_TOO_BIG};
    return is_remark(line) ? (struct notice_line){NOTICE_IGNORED} : parse_loss(line);
}
