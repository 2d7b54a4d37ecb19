/* Everything that was not understood: the rows of import_errors. */
#ifndef FTRACE_MODEL_PROBLEMS_H
#define FTRACE_MODEL_PROBLEMS_H

#include "parsers/model/problem_kinds.h"
#include "parsers/model/rows.h"

enum { MAX_PROBLEMS_OF_A_KIND = 1000, MAX_PROBLEM_TEXT = 4096, MAX_NOT_READ = 100 };

struct problem_row {
    uint32_t line;     /* 0 if none */
    uint32_t found_as; /* its place among all rows, which breaks ties in line */
    enum problem_kind kind;
    string_id event, message, text;
};

struct problems {
    VEC(struct problem_row) rows;
    uint64_t counts[PROBLEM_KIND_COUNT];
    unsigned late_rows; /* the last ones, from problem_add_late */
    bool starts_midway; /* the trace is a window, so an end without its beginning is no problem */
    string_id not_read[MAX_NOT_READ]; /* each once, up to the first NO_STRING */
};

/* Where a problem is. Any member may be empty. */
struct problem_site {
    uint32_t line;
    struct span event, text;
};

void problem_add(struct trace *trace, enum problem_kind kind, struct problem_site site, const char *format,
                 ...) __attribute__((format(printf, 4, 5)));

/* Adds a warning to a finished trace, of something that its user can still mend; and removes all such. */
void problem_add_late(struct trace *trace, const char *message);
void problems_withdraw_late(struct problems *problems);

/* The number of errors or of warnings, with those that got no row. */
uint64_t problems_total(const struct problems *problems, bool warnings);

void problems_finish(struct trace *trace);

#endif
