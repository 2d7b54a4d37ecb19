/* Lines that are not events: headers, comments and notices of lost events. */
#ifndef FTRACE_TEXT_NOTICE_H
#define FTRACE_TEXT_NOTICE_H

#include "parsers/events/event.h"

enum notice_kind {
    NOTICE_NONE,    /* the line is none of these */
    NOTICE_IGNORED, /* a comment, or a tool's remark */
    NOTICE_HEADER,  /* a trace starts here; `cpus` may be set */
    NOTICE_COUNTS,  /* a header's `events`, `lost` and `cpus` */
    NOTICE_LOST,    /* `cpu` lost `lost` events; 0 if it does not say how many */
    NOTICE_TOO_BIG, /* the kernel could not print an event */
};

struct notice_line {
    enum notice_kind kind;
    uint64_t events, lost, cpu, cpus;
};

struct notice_line notice_parse(struct span line);

#endif
