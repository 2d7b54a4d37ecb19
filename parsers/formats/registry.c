#include "parsers/formats/registry.h"

#include "parsers/formats/format.h"

#include <stdlib.h>

enum { DECISIVE_SIZE = 64 << 10 };

#define REGISTER(name) extern const struct trace_format name;
#include "trace_format.list"
#undef REGISTER

#define REGISTER(name) &(name),
static const struct trace_format *const formats[] = {
#include "trace_format.list"
};

static enum recognition recognise(struct span head, bool ended, const struct trace_format **format)
{
    enum recognition verdict = NOT_RECOGNISED;
    for (size_t i = 0; i < COUNT_OF(formats) && verdict != RECOGNISED; i++) {
        enum recognition own = formats[i]->recognise ? formats[i]->recognise(head, ended) : NOT_RECOGNISED;
        if (own == RECOGNISED || !formats[i]->recognise)
            *format = formats[i];
        if (own != NOT_RECOGNISED)
            verdict = own;
    }
    return verdict;
}

enum recognition is_binary_trace(struct span head, bool ended)
{
    const struct trace_format *format;
    return recognise(head, ended, &format);
}

const struct trace_format *format_of_source(struct source *source, struct job *job)
{
    /* Text may come from a pipe that has no more to give yet. */
    size_t wanted = source_is_binary(source) ? DECISIVE_SIZE : 0, got = 0;
    char *head = malloc(wanted + 1);
    const struct trace_format *format = NULL;
    if (!head)
        job_no_memory(job);
    else if (!wanted || source_read(source, 0, head, wanted, &got, job))
        recognise((struct span){head, got}, true, &format);
    free(head);
    return format;
}
