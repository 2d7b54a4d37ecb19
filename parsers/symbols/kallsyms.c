#include "parsers/symbols/kallsyms.h"

#include "parsers/base/number.h"
#include "parsers/input/file.h"
#include "parsers/input/source.h"
#include "parsers/tracefmt/names.h"

#include <sys/utsname.h>

enum { KALLSYMS_LIMIT = 256 << 20 };

static enum recognition is_never_binary(struct span head, bool ended)
{
    (void)head, (void)ended;
    return NOT_RECOGNISED;
}

static bool read_text(const char *path, const char *root, struct buffer *out, struct job *job)
{
    enum { STEP = 1 << 20 };
    struct located located;
    int descriptor = file_locate(path, root, &located, job) ? file_open(located.file, root, job) : -1;
    struct source *source =
        descriptor < 0 ? NULL : source_open(descriptor, located.member, is_never_binary, job);
    bool ok = source && source_has_end(source, job);
    for (size_t got = STEP; ok && got == STEP;) {
        char *into = buffer_reserve(out, STEP);
        ok = into ? job_continues(job) && source_read(source, out->size, into, STEP, &got, job)
                  : job_no_memory(job);
        if (ok && (out->size += got) > KALLSYMS_LIMIT)
            ok = job_fail(job, "it is larger than %d MiB, which no kallsyms is", KALLSYMS_LIMIT >> 20);
    }
    if (ok && source_ending(source).truncated)
        ok = job_fail(job, "%s", source_ending(source).truncated);
    if (source)
        source_close(source);
    return ok;
}

/* An editor on Windows leaves these, and they would become part of each name. */
static void drop_carriage_returns(struct buffer *text)
{
    if (!span_find_char(buffer_span(text), '\r'))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < text->size; i++) {
        if (text->bytes[i] != '\r')
            text->bytes[kept++] = text->bytes[i];
    }
    text->size = kept;
}

bool kallsyms_take(struct symbol_sources *sources, const char *path, size_t *count, struct job *job)
{
    struct name_table table = {0};
    if (read_text(path, sources->root, &table.text, job)) {
        drop_carriage_returns(&table.text);
        if (names_index(&table, buffer_span(&table.text), NAMES_SYMBOLS, job) && !table.entries.count)
            job_fail(job,
                     "it names no address; copy /proc/kallsyms as root, since others are shown only zeros");
    }
    if (job->status == JOB_OK) {
        struct buffer earlier = sources->kallsyms;
        sources->kallsyms = table.text;
        sources->kallsyms_version++;
        table.text = earlier;
        *count = table.entries.count;
    }
    names_free(&table);
    return job->status == JOB_OK;
}

uint64_t kallsyms_address_of(struct span table, struct span name)
{
    for (uint64_t address; name.size && table.size;) {
        struct span line = span_take_until(&table, '\n');
        if (span_ends_with(line, name) && take_hex(&line, &address) && line.size == name.size + strlen(" T "))
            return address;
    }
    return 0;
}

/* A copy has no build id, so only the size of the kernel can show that it is of another. */
static bool is_of_another_kernel(struct span table, const struct recorded_kernel *kernel)
{
    uint64_t start = kernel->size ? kallsyms_address_of(table, kernel->anchor) : 0;
    uint64_t code_end = start ? kallsyms_address_of(table, SPAN("_etext")) : 0;
    if (!code_end || code_end - start == kernel->size)
        return false;
    uint64_t data_end = kallsyms_address_of(table, SPAN("_edata"));
    return data_end ? data_end - start != kernel->size : code_end - start > kernel->size;
}

/* Each boot puts the kernel somewhere else, and each of its modules too. Only the kernel's move is known. */
static void move_to_recorded_boot(struct buffer *table, const struct recorded_kernel *kernel)
{
    uint64_t anchor = kallsyms_address_of(buffer_span(table), kernel->anchor);
    if (!anchor || !kernel->anchor_address || anchor == kernel->anchor_address)
        return;
    for (struct span rest = buffer_span(table); rest.size;) {
        struct span line = span_take_until(&rest, '\n'), after = line;
        uint64_t address;
        if (!take_hex(&after, &address))
            continue;
        address = span_ends_with(line, SPAN("]")) ? 0 : address + (kernel->anchor_address - anchor);
        for (const char *digit = after.at; digit-- > line.at; address /= 16)
            table->bytes[digit - table->bytes] = "0123456789abcdef"[address % 16];
    }
}

struct search {
    const struct recorded_kernel *kernel;
    const char *root;
    size_t limit;
    struct buffer *out;
    struct job *job;
};

/* A file that cannot be read is no failure: it is just empty. */
static struct span try_file(struct search search, const char *path)
{
    search.out->size = 0;
    read_up_to(file_open(path, search.root, &(struct job){0}), search.limit, search.out, search.job);
    return buffer_span(search.out);
}

static bool try_running_kernel(struct search search)
{
    const struct recorded_kernel *kernel = search.kernel;
    struct utsname host;
    if (kernel->build_id.size ? !span_find(try_file(search, "/sys/kernel/notes"), kernel->build_id)
                              : uname(&host) < 0 || !span_equals(span_of(host.release), kernel->release))
        return false;
    /* Without a build id, only the same place in memory shows that this is the same kernel. */
    uint64_t anchor = kallsyms_address_of(try_file(search, "/proc/kallsyms"),
                                          kernel->anchor.size ? kernel->anchor : SPAN("_text"));
    return anchor && (kernel->build_id.size || anchor == kernel->anchor_address);
}

static bool try_perf_cache(struct search search)
{
    struct buffer path = {0};
    bool found = search.kernel->build_id.size && append_perf_cache(&path);
    buffer_append(&path, SPAN("/" KERNEL_FILE "/"));
    append_build_id(&path, search.kernel->build_id);
    buffer_append(&path, SPAN("/kallsyms\0"));
    found = path.failed ? job_no_memory(search.job) : found && try_file(search, path.bytes).size;
    buffer_free(&path);
    return found;
}

bool kallsyms_load(const struct recorded_kernel *kernel, const struct symbol_sources *sources,
                   struct buffer *out, struct job *job)
{
    struct search search = {kernel, sources->root, KALLSYMS_LIMIT, out, job};
    struct span given = buffer_span(&sources->kallsyms);
    if (given.size && !is_of_another_kernel(given, kernel))
        buffer_append(out, given);
    else if (!try_running_kernel(search) && !try_perf_cache(search))
        out->size = 0;
    move_to_recorded_boot(out, kernel);
    return job->status == JOB_OK && (!out->failed || job_no_memory(job));
}

const char *kallsyms_problem(const struct recorded_kernel *kernel, const struct symbol_sources *sources,
                             struct job *job)
{
    enum { PAST_THE_ANCHOR = 128 << 10 };
    struct buffer start = {0};
    struct search search = {kernel, sources->root, PAST_THE_ANCHOR, &start, job};
    struct span given = buffer_span(&sources->kallsyms);
    bool found = (given.size && !is_of_another_kernel(given, kernel)) || try_running_kernel(search) ||
                 try_perf_cache(search);
    buffer_free(&start);
    if (found)
        return NULL;
    return given.size
               ? "kernel functions have no names: the kallsyms given to ftrace_symbols is of another kernel"
               : "kernel functions have no names: copy /proc/kallsyms as root on the machine that "
                 "recorded, and give it to ftrace_symbols(path)";
}
