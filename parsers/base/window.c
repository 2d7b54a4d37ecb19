#include "parsers/base/window.h"

#include <inttypes.h>

enum { DECIMALS = 9 };

struct window window_take(struct span *path)
{
    const char *mark = span_find_last(*path, '#');
    if (!mark)
        return WHOLE_TRACE;
    struct span rest = span_between(mark + 1, span_end(*path));
    struct window window = WHOLE_TRACE;
    take_scaled(&rest, DECIMALS, &window.from);
    if (!span_take(&rest, SPAN("..")))
        return WHOLE_TRACE;
    take_scaled(&rest, DECIMALS, &window.to);
    if (rest.size)
        return WHOLE_TRACE;
    *path = span_between(path->at, mark);
    return window;
}

static void append_seconds(struct buffer *out, int64_t ts)
{
    int decimals = DECIMALS;
    int64_t fraction = ts % NS_PER_SECOND;
    for (; fraction && fraction % 10 == 0; fraction /= 10)
        decimals--;
    buffer_append_integer(out, ts / NS_PER_SECOND);
    if (fraction)
        buffer_printf(out, ".%0*" PRId64, decimals, fraction);
}

void window_append(struct buffer *path, struct window window)
{
    buffer_append_char(path, '#');
    if (window.from)
        append_seconds(path, window.from);
    buffer_append(path, SPAN(".."));
    if (window.to < TIME_LIMIT)
        append_seconds(path, window.to);
}
