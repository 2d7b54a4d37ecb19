/* The kinds of import_errors rows. */
#ifndef FTRACE_MODEL_PROBLEM_KINDS_H
#define FTRACE_MODEL_PROBLEM_KINDS_H

enum problem_kind {
    /* Errors: input that could not be read. */
    PROBLEM_UNRECOGNIZED_LINE,
    PROBLEM_MALFORMED_EVENT,
    PROBLEM_LINE_TOO_LONG,
    PROBLEM_TRUNCATED_INPUT,
    PROBLEM_CORRUPT_DATA,
    PROBLEM_LIMIT_EXCEEDED,
    PROBLEM_MIXED_TRACES,
    /* Warnings: read, but incomplete or odd. */
    PROBLEM_LOST_EVENTS,
    PROBLEM_UNMATCHED_END,
    PROBLEM_OUT_OF_ORDER,
    PROBLEM_TRAILING_DATA,
    PROBLEM_UNSUPPORTED_VALUE,
    PROBLEM_MISSING_NEWLINE,
    /* No row: its message names a kind of data that was passed over, for trace_info's `not_read`. */
    PROBLEM_NOT_READ,
    PROBLEM_KIND_COUNT,
    PROBLEM_FIRST_WARNING = PROBLEM_LOST_EVENTS,
};

#endif
