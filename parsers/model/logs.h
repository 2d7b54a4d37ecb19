/* What programs wrote to Android's log. */
#ifndef FTRACE_MODEL_LOGS_H
#define FTRACE_MODEL_LOGS_H

#include "parsers/model/row_sets.h"

struct log_entry {
    struct interval time; /* of no duration */
    row_id utid;
    string_id priority, buffer, tag, message;
};

/* In time order. */
extern const struct row_type log_entries;

#endif
