/* A task's birth, as perf tells it where no fork event was recorded. */
#ifndef FTRACE_FAMILIES_BIRTHS_H
#define FTRACE_FAMILIES_BIRTHS_H

/* An untimed RECORD_DATA with the new task's `tid` and `pid`. */
#define BIRTH_RECORD "task birth"

#endif
