/* zstd, with any number of frames.
 *
 * Not through libarchive, which drops up to 128 KiB before damage and cannot be given a limit on windows. */
#include "parsers/input/sniff.h"
#include "parsers/input/unwrapper.h"

#include <zstd.h>
#include <zstd_errors.h>

enum { MAGIC_SIZE = 4, BLOCK_HEADER_SIZE = 3 };

struct decompressor {
    ZSTD_DCtx *context;
    size_t wanted; /* the library's hint of how much input comes next; 0 between frames */
    bool flushing; /* the library may be holding output */
};

static bool start(void *state, int variant, struct job *job)
{
    (void)variant;
    struct decompressor *zstd = state;
    zstd->context = ZSTD_createDCtx();
    return zstd->context || job_no_memory(job);
}

/* A call that fails does not report the output it made first. So each call gets one block or one header, and
 * damage loses nothing that came before it. */
static size_t next_portion(const struct decompressor *zstd)
{
    if (zstd->flushing)
        return 0;
    return zstd->wanted > BLOCK_HEADER_SIZE ? zstd->wanted - BLOCK_HEADER_SIZE
           : zstd->wanted                   ? zstd->wanted
                                            : MAGIC_SIZE;
}

static bool report_error(ZSTD_ErrorCode error, struct flow *flow, struct job *job)
{
    if (error == ZSTD_error_memory_allocation)
        return job_no_memory(job);
    if (error == ZSTD_error_frameParameter_windowTooLarge)
        return job_fail(job,
                        "its zstd window is larger than the limit of %d MiB; unpack it with `zstd -dc "
                        "--long=31 FILE >trace.txt`",
                        1 << (flow->limits->zstd_window_log - 20));
    return flow_truncate(flow, STREAM_CORRUPT);
}

static bool step(void *state, struct flow *flow, struct job *job)
{
    struct decompressor *zstd = state;
    if (!zstd->wanted) {
        flow_skip_padding(flow);
        if (flow->in.size < MAGIC_SIZE && !flow->in_ended)
            return true;
        if (!sniff_is_zstd(flow->in)) {
            flow->done = true;
            return !flow->in.size || flow_ignore_rest(flow, DATA_AFTER_STREAM);
        }
        ZSTD_DCtx_setParameter(zstd->context, ZSTD_d_windowLogMax, flow->limits->zstd_window_log);
    }
    ZSTD_inBuffer in = {flow->in.at, 0, 0};
    ZSTD_outBuffer out = {flow->out, flow_room(flow), 0};
    do {
        if (!flow->in.size && !zstd->flushing)
            return !flow->in_ended || flow_truncate(flow, STREAM_CUT_SHORT);
        size_t portion = next_portion(zstd);
        in.size = portion < flow->in.size ? portion : flow->in.size;
        zstd->wanted = ZSTD_decompressStream(zstd->context, &out, &in);
        if (ZSTD_isError(zstd->wanted))
            return report_error(ZSTD_getErrorCode(zstd->wanted), flow, job);
        zstd->flushing = zstd->wanted && out.pos == out.size;
    } while (!in.size && !out.pos && zstd->wanted);
    flow->in = span_skip(flow->in, in.pos);
    flow->out += out.pos;
    return true;
}

static void stop(void *state)
{
    ZSTD_freeDCtx(((struct decompressor *)state)->context);
}

const struct unwrapper zstd_unwrapper = {
    .name = "zstd",
    .state_size = sizeof(struct decompressor),
    .start = start,
    .step = step,
    .stop = stop,
};
