/* A join repeats one search with new values. If integers alone decide it, by lookup and bisection, the later
 * searches go straight from the values to the rows. */
#ifndef FTRACE_EXT_SHORTCUT_H
#define FTRACE_EXT_SHORTCUT_H

#include "ext/query/bookmarks.h"

struct shortcut {
    const char *rows;  /* of the contents that it is for */
    size_t step_count; /* 0 if there is no shortcut */
    /* One for each constraint of the plan. */
    struct shortcut_step {
        const struct column *column;
        int lookup; /* which of the index's keys it gives, or -1 if it is a bound */
        enum comparison comparison;
    } steps[MAX_CONSTRAINTS];
};

/* After a search of a shared index that needed no check and no order. */
void shortcut_learn(struct shortcut *shortcut, const struct index_walk *walk, const struct plan *plan);

/* Begins the walk anew. False, with nothing changed, if a value needs more care. */
bool shortcut_take(const struct shortcut *shortcut, struct index_walk *walk, struct bookmark *bookmarks,
                   sqlite3_value **values);

#endif
