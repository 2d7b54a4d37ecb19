/* Turns a trace's stacks into text. That can mean reading programs and unwinding, so it waits for a query. */
#include "parsers/events/frames.h"
#include "parsers/import/trace_file.h"
#include "parsers/symbols/kallsyms.h"
#include "parsers/symbols/namer.h"
#include "parsers/tracefmt/kernel_names.h"

static string_id text_of(struct trace_file *file, struct trace *trace, stack_id id, struct namer *namer)
{
    struct span stack = strings_text(&trace->stacks.recorded, id), event_class;
    if (is_unnamed_stack(stack)) {
        file->content->format->list_frames(file->content, unnamed_stack_content(stack), namer);
    } else {
        while (stack.size)
            namer_add_name(namer, take_innermost_frame(&stack));
    }
    string_id text = trace_intern_or_none(trace, without_tracer(namer_fold(namer), false, &event_class));
    if (trace->out_of_memory)
        job_no_memory(namer->job);
    return text;
}

bool trace_file_name_stacks(struct trace_file *file, struct job *job)
{
    const size_t most_text = (size_t)1 << 30;
    struct trace *trace = file->trace;
    struct call_stacks *stacks = &trace->stacks;
    struct recorded_code *code = &file->content->code;
    if (stacks->are_named)
        return true;
    struct namer namer = {code, code->sources, job};
    size_t count = stacks->recorded.texts.count, before = trace->strings.storage.bytes;
    if (!VEC_EXTEND(&stacks->texts, count))
        return job_no_memory(job);
    for (size_t i = 0; i < count && job->status == JOB_OK && (i % 64 || job_continues(job)); i++) {
        stacks->texts.items[i] = text_of(file, trace, (stack_id)i + 1, &namer);
        if (trace->strings.storage.bytes - before > most_text)
            job_fail(job, "its call stacks take more than 1 GiB as text");
    }
    namer_free(&namer);
    trace->out_of_memory = false; /* the trace is whole, and this can be tried again */
    return stacks->are_named = job->status == JOB_OK;
}

bool name_kernel_frames_of_states(struct trace_file *file, struct trace *trace, struct job *job)
{
    struct call_stacks *stacks = &trace->stacks;
    struct namer namer = {&file->content->code, NULL, job};
    for (size_t i = 0; i < stacks->of_states.count && job->status == JOB_OK && job_continues_at(job, i);
         i++) {
        stack_id id = stacks->of_states.items[i];
        if (!is_unnamed_stack(strings_text(&stacks->recorded, id)))
            continue;
        if (!VEC_EXTEND(&stacks->kernel_texts, id))
            job_no_memory(job);
        else if (!stacks->kernel_texts.items[id - 1])
            stacks->kernel_texts.items[id - 1] = text_of(file, trace, id, &namer);
    }
    namer_free(&namer);
    return job->status == JOB_OK;
}

bool warn_of_missing_names(struct trace_file *file, struct trace *trace, struct job *job)
{
    const struct recorded_code *code = &file->content->code;
    const char *of_kernel =
        code->kernel.needs_names ? kallsyms_problem(&code->kernel, code->sources, job) : NULL;
    bool of_programs = !has_elfutils && code->has_programs && trace->stacks.recorded.texts.count;
    problems_withdraw_late(&trace->problems);
    if (of_kernel)
        problem_add_late(trace, of_kernel);
    if (of_programs)
        problem_add_late(trace,
                         "programs' functions have no names: this build of ftrace has no elfutils, which "
                         "reads them; open the output of `perf script` instead");
    bool added = !trace->out_of_memory;
    trace->out_of_memory = false;
    return job->status == JOB_OK && (added || job_no_memory(job));
}

bool trace_file_take_symbols(struct trace_file *file, const struct symbol_sources *sources, struct job *job)
{
    struct recorded_code *code = &file->content->code;
    code->sources = sources;
    if (code->kernel.names && file->kallsyms_version != sources->kallsyms_version) {
        /* Tracepoints' fields have put those names into other tables, such as work items' slices. */
        if (code->kernel.is_printed && code->kernel.names->loaded[NAMES_SYMBOLS])
            trace_file_forget(file);
        kernel_names_forget_symbols(code->kernel.names);
    }
    file->kallsyms_version = sources->kallsyms_version;
    if (file->trace) {
        file->trace->stacks.are_named = false;
        if (!warn_of_missing_names(file, file->trace, job))
            return false;
    }
    file->symbols_version = sources->version;
    return true;
}
