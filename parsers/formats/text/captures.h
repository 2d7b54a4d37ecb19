/* The captures in a file, each of which starts with a header. They may come in any order, or be the files of
 * single CPUs, so only their times tell where one history ends and another begins. */
#ifndef FTRACE_TEXT_CAPTURES_H
#define FTRACE_TEXT_CAPTURES_H

#include "parsers/events/batch.h"

#define RECORD_DROPPED_HEADER (RECORD_PRIVATE + 8)

/* A zeroed one is empty. */
struct captures {
    VEC(struct capture) all;
    VEC(struct cpu_stretch) stretches;
    VEC(uint32_t) latest_by_cpu; /* from 1 */
    size_t first_of_capture;     /* the stretches from here on are those of the current capture */
    bool header_was_kept;        /* that of the current capture */
    int64_t latest;
};

/* Takes the file's batches in order, and takes out each header that does not follow all events so far. False
 * if memory ran out. */
bool captures_add(struct captures *captures, struct batch *batch, bool only_events);

/* After the last batch: puts back the headers that do start a new history, and reports two captures that
 * cover one CPU at once. False if memory ran out. */
bool captures_finish(struct captures *captures, struct batch *ending);

void captures_free(struct captures *captures);

#endif
