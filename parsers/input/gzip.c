/* gzip, with any number of members, and the bare zlib stream of `atrace -z`.
 *
 * Not through libarchive, which checks no CRC and drops up to 64 KiB before a cut. */
#include "parsers/input/unwrapper.h"

#define ZLIB_CONST
#include <zlib.h>

/* inflateInit2's way to choose the framing. */
enum { ZLIB_FRAMING = MAX_WBITS, GZIP_FRAMING = MAX_WBITS + 16 };

struct inflater {
    z_stream stream;
    bool gzip, between_members;
};

static bool start(void *state, int framing, struct job *job)
{
    struct inflater *inflater = state;
    inflater->gzip = framing == GZIP_FRAMING;
    int result = inflateInit2(&inflater->stream, framing);
    if (result == Z_MEM_ERROR)
        return job_no_memory(job);
    return result == Z_OK || job_fail(job, "cannot start zlib: %s", zError(result));
}

static void look_for_member(struct inflater *inflater, struct flow *flow)
{
    flow_skip_padding(flow);
    if (flow->in.size < 2 && !flow->in_ended)
        return;
    if (inflater->gzip && span_starts_with(flow->in, SPAN("\x1F\x8B"))) {
        inflateReset(&inflater->stream);
        inflater->between_members = false;
    } else if (flow->in.size) {
        flow_ignore_rest(flow, DATA_AFTER_STREAM);
    } else {
        flow->done = true;
    }
}

static bool step(void *state, struct flow *flow, struct job *job)
{
    struct inflater *inflater = state;
    if (inflater->between_members) {
        look_for_member(inflater, flow);
        if (inflater->between_members)
            return true;
    }
    z_stream *stream = &inflater->stream;
    stream->next_in = (const Bytef *)flow->in.at;
    stream->avail_in = (uInt)flow->in.size;
    stream->next_out = (Bytef *)flow->out;
    stream->avail_out = (uInt)flow_room(flow);
    int result = inflate(stream, Z_NO_FLUSH);
    flow->in = span_skip(flow->in, flow->in.size - stream->avail_in);
    flow->out = (char *)stream->next_out;
    switch (result) {
    case Z_OK:
        return true;
    case Z_STREAM_END:
        inflater->between_members = true;
        return true;
    case Z_BUF_ERROR: /* no progress, and there was room */
        return !flow->in_ended || flow_truncate(flow, STREAM_CUT_SHORT);
    case Z_MEM_ERROR:
        return job_no_memory(job);
    default:
        return flow_truncate(flow, STREAM_CORRUPT);
    }
}

static void stop(void *state)
{
    inflateEnd(&((struct inflater *)state)->stream);
}

const struct unwrapper gzip_unwrapper = {
    .name = "gzip",
    .state_size = sizeof(struct inflater),
    .variant = GZIP_FRAMING,
    .start = start,
    .step = step,
    .stop = stop,
};
const struct unwrapper zlib_unwrapper = {
    .name = "zlib",
    .state_size = sizeof(struct inflater),
    .variant = ZLIB_FRAMING,
    .start = start,
    .step = step,
    .stop = stop,
};
