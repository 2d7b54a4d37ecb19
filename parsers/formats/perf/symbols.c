#include "parsers/formats/perf/file.h"
#include "parsers/formats/registry.h"
#include "parsers/input/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { KALLSYMS_LIMIT = 256 << 20 };

struct kallsyms {
    struct buffer text;
    size_t count;
    unsigned references;
};

extern const struct trace_format perf_format;

static bool read_text(int descriptor, const char *member, struct buffer *out, struct job *job)
{
    enum { STEP = 1 << 20 };
    struct source *source = source_open(descriptor, member, is_binary_trace, job);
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

struct kallsyms *kallsyms_read(int descriptor, const char *member, struct job *job)
{
    struct name_table table = {0};
    struct kallsyms *kallsyms = NULL;
    if (read_text(descriptor, member, &table.text, job)) {
        drop_carriage_returns(&table.text);
        if (names_index(&table, buffer_span(&table.text), NAMES_SYMBOLS, job) && !table.entries.count)
            job_fail(job,
                     "it names no address; copy /proc/kallsyms as root, since others are shown only zeros");
    }
    if (job->status == JOB_OK && !(kallsyms = malloc(sizeof *kallsyms)))
        job_no_memory(job);
    if (kallsyms) {
        *kallsyms = (struct kallsyms){table.text, table.entries.count, 1};
        table.text = (struct buffer){0};
    }
    names_free(&table);
    return kallsyms;
}

void kallsyms_release(struct kallsyms *kallsyms)
{
    if (!kallsyms || --kallsyms->references)
        return;
    buffer_free(&kallsyms->text);
    free(kallsyms);
}

size_t kallsyms_count(const struct kallsyms *kallsyms)
{
    return kallsyms->count;
}

void offer_symbols(struct format_file *base, struct kallsyms *supplied, bool may_search)
{
    if (base->format != &perf_format)
        return;
    struct perf_file *file = (struct perf_file *)base;
    file->supplied = supplied;
    file->may_search = may_search;
    if (supplied)
        supplied->references++;
}

bool has_other_symbols(const struct format_file *file, const struct kallsyms *supplied)
{
    return file->format == &perf_format && ((const struct perf_file *)file)->supplied != supplied;
}

/* 0 if the table lacks it, or hides its addresses. */
static uint64_t address_of(struct span table, struct span name)
{
    for (uint64_t address; name.size && table.size;) {
        struct span line = span_take_until(&table, '\n');
        if (span_ends_with(line, name) && take_hex(&line, &address) && line.size == name.size + strlen(" T "))
            return address;
    }
    return 0;
}

/* Each boot puts the kernel somewhere else, and each of its modules too. Only the kernel's move is known. */
static void move_to_recorded_boot(struct buffer *table, const struct recorded_kernel *kernel)
{
    uint64_t anchor = address_of(buffer_span(table), kernel->anchor);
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

/* A file that cannot be read is no failure: there are just no symbols in it. */
static void try_file(const char *path, struct buffer *out, struct job *job)
{
    struct job attempt = *job;
    int descriptor = file_open(path, NULL, &attempt);
    if (descriptor < 0 || !read_text(descriptor, "", out, &attempt))
        out->size = 0;
    if (attempt.status != JOB_FAILED)
        *job = attempt;
}

static bool runs_build(struct span build_id)
{
    char notes[4096];
    struct job attempt = {0};
    int descriptor = file_open("/sys/kernel/notes", NULL, &attempt);
    if (descriptor < 0)
        return false;
    ssize_t size = read(descriptor, notes, sizeof notes);
    close(descriptor);
    return size > 0 && span_find((struct span){notes, (size_t)size}, build_id);
}

static void try_running_kernel(const struct perf_file *file, struct buffer *out, struct job *job)
{
    const struct recorded_kernel *kernel = &file->kernel;
    struct utsname host;
    if (kernel->build_id.size
            ? !runs_build(kernel->build_id)
            : uname(&host) < 0 || !span_equals(span_of(host.release), file->base.facts.kernel))
        return;
    try_file("/proc/kallsyms", out, job);
    /* Without a build id, only the same place in memory shows that this is the same kernel. */
    uint64_t anchor = address_of(buffer_span(out), kernel->anchor.size ? kernel->anchor : SPAN("_text"));
    if (!anchor || (!kernel->build_id.size && anchor != kernel->anchor_address))
        out->size = 0;
}

static void try_build_id_cache(struct span build_id, struct buffer *out, struct job *job)
{
    const char *cache = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
    if (!build_id.size || (!cache && !home))
        return;
    struct buffer path = {0};
    buffer_append(&path, span_of(cache ? cache : home));
    buffer_append(&path, cache ? SPAN("/" KERNEL_FILE "/") : SPAN("/.debug/" KERNEL_FILE "/"));
    for (size_t i = 0; i < build_id.size; i++)
        buffer_printf(&path, "%02x", (uint8_t)build_id.at[i]);
    buffer_append(&path, SPAN("/kallsyms\0"));
    if (path.failed)
        job_no_memory(job);
    else
        try_file(path.bytes, out, job);
    buffer_free(&path);
}

/* Old versions of perf, and simpleperf on request, put the whole table in the file. */
static void load_symbols(const struct perf_file *file, struct span in_tracing_data, struct buffer *out,
                         struct job *job)
{
    buffer_append(out, in_tracing_data.size ? in_tracing_data : perf_feature(file, FEATURE_KALLSYMS).rest);
    if (address_of(buffer_span(out), SPAN("_stext")))
        return;
    out->size = 0;
    if (file->supplied)
        buffer_append(out, buffer_span(&file->supplied->text));
    if (!out->size && file->may_search)
        try_running_kernel(file, out, job);
    if (!out->size && file->may_search && job->status == JOB_OK)
        try_build_id_cache(file->kernel.build_id, out, job);
    move_to_recorded_boot(out, &file->kernel);
    if (!out->size)
        simpleperf_append_kallsyms(file, out);
}

bool perf_load_names(void *owner, enum name_kind kind, struct buffer *storage, struct span *text,
                     struct job *job)
{
    const struct perf_file *file = owner;
    struct span part = file->tracing_data.parts[part_of_names(kind)], lines = SPAN("");
    if (part.size)
        tracing_data_names(part, kind, file->tracing_data.big_endian, &lines);
    if (kind == NAMES_SYMBOLS)
        load_symbols(file, lines, storage, job);
    else
        buffer_append(storage, lines);
    *text = buffer_span(storage);
    return job->status == JOB_OK && (!storage->failed || job_no_memory(job));
}
