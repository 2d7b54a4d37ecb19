/* What atrace wrote, before an old `adb shell` put one carriage return (two on Windows) in front of every
 * line feed, even those inside compressed data. */
#include "parsers/input/unwrapper.h"

static bool start(void *state, int returns, struct job *job)
{
    (void)job;
    *(size_t *)state = (size_t)returns;
    return true;
}

static bool step(void *state, struct flow *flow, struct job *job)
{
    (void)job;
    size_t returns = *(size_t *)state;
    struct span added = returns == 2 ? SPAN("\r\r") : returns == 1 ? SPAN("\r") : SPAN("");
    while (flow->in.size && flow_room(flow) > returns) {
        struct span piece = span_front(flow->in, flow_room(flow));
        const char *feed = span_find_char(piece, '\n');
        if (!feed) {
            /* The last bytes may turn out to stand before a line feed. */
            if (!flow->in_ended || piece.size < flow->in.size)
                piece.size -= piece.size < returns ? piece.size : returns;
            flow_put(flow, piece);
            flow->in = span_skip(flow->in, piece.size);
            break;
        }
        piece = span_between(piece.at, feed);
        flow->in = span_skip(flow->in, piece.size + 1);
        if (span_ends_with(piece, added))
            piece.size -= returns;
        flow_put(flow, piece);
        flow_put(flow, SPAN("\n"));
    }
    flow->done = flow->in_ended && !flow->in.size;
    return true;
}

const struct unwrapper atrace_unwrappers[3] = {
    {.name = "atrace", .state_size = sizeof(size_t), .variant = 0, .start = start, .step = step},
    {.name = "atrace", .state_size = sizeof(size_t), .variant = 1, .start = start, .step = step},
    {.name = "atrace", .state_size = sizeof(size_t), .variant = 2, .start = start, .step = step},
};
