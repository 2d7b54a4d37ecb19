#include "parsers/symbols/program.h"

#include "parsers/base/number.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/utsname.h>

#define SYSTEM_DEBUG "/usr/lib/debug"

struct search {
    struct program *program;
    struct recorded_code *code;
    struct code_file *file;
    const struct symbol_sources *sources;
    struct job *job;

    struct span build_id;   /* the recorded one, or else that of the program once it is found */
    struct elf_facts facts; /* of the program */
    struct span code_path;
    struct buffer path;
};

static bool recorded_here(const struct recorded_code *code)
{
    struct utsname host;
    return uname(&host) >= 0 && span_equals(span_of(host.nodename), code->host) &&
           span_equals(span_of(host.release), code->kernel.release);
}

static struct span keep_path(const struct search *search, const char *path)
{
    struct span kept = recorded_code_keep(search->code, span_of(path));
    if (!kept.at)
        job_no_memory(search->job);
    return kept.at ? kept : SPAN("");
}

static bool is_complete(const struct search *search)
{
    const struct program *program = search->program;
    return search->job->status != JOB_OK ||
           (program->code && (search->facts.has_all_symbols || program->debug));
}

/* Without a build id, the caller vouches for the program, and its debug link for its debug file. */
static bool is_same_build(const struct search *search, const struct elf_file *elf,
                          const struct elf_facts *facts)
{
    if (search->build_id.size)
        return span_equals(facts->build_id, search->build_id);
    return !search->program->code ||
           (search->facts.debug_link.size && elf_file_crc(elf, search->job) == search->facts.debug_link_crc);
}

static void try_file(struct search *search, const char *path)
{
    struct program *program = search->program;
    struct stat status;
    struct elf_facts facts;
    int descriptor = is_complete(search) ? -1 : sources_open(search->sources, path, &status);
    struct elf_file *elf = elf_file_open(descriptor, &facts, search->job), **role = NULL;
    if (!elf && descriptor >= 0)
        search->file->problem = "the file that was found is no ELF file, or is damaged";
    else if (elf && !is_same_build(search, elf, &facts))
        search->file->problem = "the file that was found is of another build";
    else if (elf && facts.has_code && !program->code)
        role = &program->code;
    else if (elf && facts.has_all_symbols && !program->debug)
        role = &program->debug;
    if (!role) {
        elf_file_close(elf);
        return;
    }
    *role = elf;
    search->build_id = facts.build_id;
    if (role == &program->debug || !program->debug)
        search->file->named_from = keep_path(search, path);
    if (role == &program->code) {
        search->facts = facts;
        search->code_path = keep_path(search, path);
    }
}

__attribute__((format(printf, 2, 3))) static void try_path(struct search *search, const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    if (size > 0 && size < PATH_MAX && *path == '/')
        try_file(search, path);
}

/* How many of their last bytes two paths share, if that is the whole of a file's name; else 0. */
static size_t shared_ending(struct span a, struct span b)
{
    size_t size = 0;
    while (size < a.size && size < b.size && a.at[a.size - 1 - size] == b.at[b.size - 1 - size])
        size++;
    return span_equals(span_base_name(a), span_base_name(b)) ? size : 0;
}

/* The given file whose path ends most like this one. NULL if none has its name, or two are as like it. */
static const char *given_file_like(const struct symbol_sources *sources, struct span path)
{
    const char *found = NULL;
    size_t longest = 0;
    for (size_t i = 0; i < sources->files.count; i++) {
        size_t shared = shared_ending(sources->files.items[i].path, path);
        if (shared && shared >= longest)
            found = shared > longest ? sources->files.items[i].path.at : NULL;
        longest = shared > longest ? shared : longest;
    }
    return found;
}

static void find_without_build_id(struct search *search)
{
    const char *given = given_file_like(search->sources, search->file->path), *path = search->file->path.at;
    struct stat status;
    if (given)
        try_file(search, given);
    else if (!recorded_here(search->code))
        search->file->problem = "no build id was recorded, and the recording is of another machine";
    else if (!search->sources->root && search->code->written && stat(path, &status) == 0 &&
             status.st_mtime > search->code->written)
        search->file->problem = "no build id was recorded, and the file is newer than the recording";
    else
        try_path(search, "%s", path);
}

static void find_by_build_id(struct search *search)
{
    for (size_t i = 0; i < search->sources->files.count; i++) {
        const struct given_file *given = &search->sources->files.items[i];
        if (span_equals((struct span){given->build_id, given->build_id_size}, search->build_id))
            try_file(search, given->path.at);
    }
    try_path(search, "%s", search->file->path.at);

    struct buffer *path = &search->path;
    bool has_cache = append_perf_cache(path);
    size_t cache_size = path->size;
    buffer_append(path, SPAN("/.build-id/"));
    append_build_id(path, span_front(search->build_id, 1));
    buffer_append_char(path, '/');
    append_build_id(path, span_skip(search->build_id, 1));
    buffer_append_char(path, '\0');
    if (path->failed) {
        job_no_memory(search->job);
        return;
    }
    static const char *const in_cache[] = {"/elf", "/vdso", "/debug", ""};
    for (size_t i = 0; has_cache && i < COUNT_OF(in_cache); i++)
        try_path(search, "%s%s", path->bytes, in_cache[i]);
    try_path(search, SYSTEM_DEBUG "%s.debug", path->bytes + cache_size);
}

static void follow_debug_link(struct search *search)
{
    struct span link = search->facts.debug_link, path = search->code_path;
    int folder_size = (int)(path.size - span_base_name(path).size);
    if (!link.size)
        return;
    try_path(search, "%.*s%s", folder_size, path.at, link.at);
    try_path(search, "%.*s.debug/%s", folder_size, path.at, link.at);
    try_path(search, SYSTEM_DEBUG "%.*s%s", folder_size, path.at, link.at);
}

static void find_elf_files(struct search *search)
{
    struct program *program = search->program;
    if (!search->build_id.size)
        find_without_build_id(search);
    if (search->build_id.size) {
        find_by_build_id(search);
        try_path(search, SYSTEM_DEBUG "%s", search->file->path.at);
        try_path(search, SYSTEM_DEBUG "%s.debug", search->file->path.at);
    }
    follow_debug_link(search);
    if (program->code)
        elf_file_load(program->code, search->code->needs_unwinding, search->job);
    if (program->debug)
        elf_file_load(program->debug, search->code->needs_unwinding, search->job);
    if (search->facts.has_all_symbols || program->debug)
        search->file->problem = NULL;
    else if (program->code)
        search->file->problem = "the file is stripped, so only the functions that it exports have names";
}

/* A JIT lists its functions as "START SIZE NAME". */
static void read_jit_map(struct search *search)
{
    enum { LARGEST_MAP = 1 << 30 };
    struct program *program = search->program;
    char usual[32];
    snprintf(usual, sizeof usual, "/tmp/perf-%d.map", search->file->jit_pid);
    const char *path = given_file_like(search->sources, span_of(usual));
    struct stat status;
    if (!path && !recorded_here(search->code))
        return;
    path = path ? path : usual;
    read_up_to(sources_open(search->sources, path, &status), LARGEST_MAP, &program->jit_map, search->job);
    for (struct span rest = buffer_span(&program->jit_map); rest.size && search->job->status == JOB_OK;) {
        struct span line = span_take_until(&rest, '\n');
        struct function function = {0};
        if (!take_hex(&line, &function.start) || !span_take_char(&line, ' ') ||
            !take_hex(&line, &function.size))
            continue;
        function.name = span_trim(line);
        if (!VEC_PUSH(&program->jit_functions, function))
            job_no_memory(search->job);
    }
    if (symbol_table_sort(&program->jit_functions, search->job) && program->jit_functions.count) {
        search->file->named_from = keep_path(search, path);
        search->file->problem = NULL;
    }
}

bool program_find(struct program *program, struct recorded_code *code, struct code_file *file,
                  const struct symbol_sources *sources, struct job *job)
{
    struct search search = {program, code, file, sources, job, file->build_id};
    program->was_sought = true;
    file->problem = "no such file was found";
    if (file->jit_pid)
        read_jit_map(&search);
    else if (file->is_ambiguous)
        file->problem = "several files had this path; record with --buildid-mmap";
    else if (!has_elfutils)
        file->problem = "this build has no elfutils";
    else
        find_elf_files(&search);
    buffer_free(&search.path);
    return job->status == JOB_OK;
}

void program_free(struct program *program)
{
    elf_file_close(program->code);
    elf_file_close(program->debug);
    buffer_free(&program->jit_map);
    VEC_FREE(&program->jit_functions);
}
