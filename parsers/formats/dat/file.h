/* What the readers of one trace.dat share. */
#ifndef FTRACE_DAT_FILE_H
#define FTRACE_DAT_FILE_H

#include "parsers/formats/dat/container.h"
#include "parsers/formats/dat/dat.h"
#include "parsers/tracefmt/tracepoints.h"

struct dat_file {
    struct container container;
    struct buffer format_parts[PART_EVENT_FORMATS + 1];
    struct tracepoints *tracepoints;
    const struct name_table *tasks;
};

#endif
