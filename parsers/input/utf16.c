/* UTF-16 after its byte-order mark, as Windows PowerShell's `>` writes it. */
#include "parsers/base/utf8.h"
#include "parsers/input/unwrapper.h"

#include <errno.h>
#include <iconv.h>

enum { LITTLE_END_FIRST, BIG_END_FIRST };

static bool start(void *state, int order, struct job *job)
{
    iconv_t *converter = state;
    *converter = iconv_open("UTF-8", order == BIG_END_FIRST ? "UTF-16BE" : "UTF-16LE");
    return (intptr_t)*converter != -1 || job_fail_errno(job, "cannot convert from UTF-16", errno);
}

static bool step(void *state, struct flow *flow, struct job *job)
{
    (void)job;
    char *in = (char *)flow->in.at;
    size_t room = flow_room(flow) - SPAN(UTF8_REPLACEMENT).size;
    int error = iconv(*(iconv_t *)state, &in, &flow->in.size, &flow->out, &room) == (size_t)-1 ? errno : 0;
    flow->in.at = in;
    if (error == EILSEQ) { /* half of a surrogate pair */
        flow_put(flow, SPAN(UTF8_REPLACEMENT));
        flow->in = span_skip(flow->in, 2);
    } else if (error == EINVAL && flow->in_ended) {
        flow_truncate(flow, "the UTF-16 text is cut short inside a character");
    } else {
        flow->done = flow->in_ended && !flow->in.size;
    }
    return true;
}

static void stop(void *state)
{
    iconv_close(*(iconv_t *)state);
}

const struct unwrapper utf16le_unwrapper = {
    .name = "utf-16",
    .state_size = sizeof(iconv_t),
    .variant = LITTLE_END_FIRST,
    .start = start,
    .step = step,
    .stop = stop,
};
const struct unwrapper utf16be_unwrapper = {
    .name = "utf-16",
    .state_size = sizeof(iconv_t),
    .variant = BIG_END_FIRST,
    .start = start,
    .step = step,
    .stop = stop,
};
