/* Fills a trace from a file. Nearly all files are in time order, so that is assumed until it proves wrong. */
#include "parsers/formats/text/process_dump.h"
#include "parsers/import/pass.h"

static bool apply_batch(void *context, const struct batch *batch, struct job *job)
{
    struct pass *pass = context;
    if (!checkpoints_add(&pass->file->checkpoints, batch, pass->trace->event_count))
        return job_no_memory(job);
    size_t applied = dispatch_records(pass->dispatch, batch->events.items, batch->events.count);
    if (pass->trace->out_of_memory)
        return job_no_memory(job);
    pass->met_disorder = applied < batch->events.count;
    return !pass->met_disorder || job_fail(job, "events are out of order");
}

static uint32_t cpus_seen(const struct trace *trace)
{
    size_t count = trace->cpus.count;
    while (count && !(trace->cpus.items[count - 1] &&
                      (trace->cpus.items[count - 1]->task || trace->cpus.items[count - 1]->gaps.count)))
        count--;
    return (uint32_t)count;
}

static bool finish(struct pass *pass, struct job *job)
{
    struct trace_file *file = pass->file;
    dispatch_finish(pass->dispatch);
    process_dump_apply(pass->trace, source_ending(file->source).process_dump);
    if (!pass->trace->out_of_memory)
        trace_finish(pass->trace);
    if (!pass->reader->seekable)
        VEC_FREE(&file->checkpoints);
    file->format = pass->reader->format;
    file->ticks = pass->reader->ticks;
    file->cpus = pass->reader->cpus > cpus_seen(pass->trace) ? pass->reader->cpus : cpus_seen(pass->trace);
    return !pass->trace->out_of_memory || job_no_memory(job);
}

/* Leaves the result in pass->trace, even on failure. */
static bool run_pass(struct pass *pass, bool sorted, struct job *job)
{
    pass->file->checkpoints.count = 0;
    pass->trace = trace_create();
    pass->dispatch = pass->trace ? dispatch_create(pass->trace) : NULL;
    if (!pass->dispatch)
        return job_no_memory(job);
    pass->reader = trace_file_reader(pass->file, !sorted, job);
    bool ok = pass->reader &&
              (sorted ? apply_sorted(pass, job)
                      : read_all_batches(pass->reader, pass->threads, apply_batch, pass, job)) &&
              finish(pass, job);
    if (pass->reader)
        pass->reader->ops->close(pass->reader);
    dispatch_free(pass->dispatch);
    return ok;
}

bool trace_file_import(struct trace_file *file, unsigned threads, struct job *job)
{
    bool sorted = false;
    while (!file->trace) {
        struct pass pass = {.file = file, .threads = threads};
        bool ok = run_pass(&pass, sorted, job) && source_unchanged(file->source, true, job);
        if (ok) {
            file->trace = pass.trace;
            break;
        }
        trace_free(pass.trace);
        if (pass.met_disorder && job->status == JOB_FAILED) {
            job->status = JOB_OK;
            sorted = true;
        } else {
            VEC_FREE(&file->checkpoints);
            return false;
        }
    }
    return true;
}
