#include "parsers/input/unwrapper.h"

void findings_truncate(struct findings *findings, const char *why)
{
    if (!findings->truncated)
        findings->truncated = why;
}

bool flow_truncate(struct flow *flow, const char *why)
{
    findings_truncate(flow->findings, why);
    flow->done = true;
    return true;
}

bool flow_ignore_rest(struct flow *flow, const char *what)
{
    flow->findings->trailing_data = what;
    flow->done = true;
    return true;
}

void flow_skip_padding(struct flow *flow)
{
    while (flow->in.size &&
           (!*flow->in.at || is_blank(*flow->in.at) || *flow->in.at == '\r' || *flow->in.at == '\n'))
        flow->in = span_skip(flow->in, 1);
}

bool flow_add_to_process_dump(struct flow *flow, struct span text, struct job *job)
{
    struct buffer *dump = &flow->findings->process_dump;
    if (text.size > PROCESS_DUMP_LIMIT - dump->size)
        return job_fail(job, "the process dump is larger than the limit of %zu MiB",
                        PROCESS_DUMP_LIMIT >> 20);
    buffer_append(dump, text);
    return !dump->failed || job_no_memory(job);
}
