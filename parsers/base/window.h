/* The part of a trace that a path asks for by ending in "#FROM..TO". */
#ifndef FTRACE_BASE_WINDOW_H
#define FTRACE_BASE_WINDOW_H

#include "parsers/base/buffer.h"
#include "parsers/base/number.h"

/* The times from `from` up to `to`, which is left out. */
struct window {
    int64_t from, to;
};

#define WHOLE_TRACE ((struct window){0, TIME_LIMIT})

static inline bool window_equals(struct window a, struct window b)
{
    return a.from == b.from && a.to == b.to;
}

static inline bool window_holds(struct window window, int64_t ts)
{
    return ts >= window.from && ts < window.to;
}

/* Takes the window off the end of `path`. WHOLE_TRACE if it has none. It may end before it starts. */
struct window window_take(struct span *path);

/* Writes what window_take reads. */
void window_append(struct buffer *path, struct window window);

#endif
