#include "parsers/symbols/sources.h"

#include "parsers/input/confined.h"
#include "parsers/input/file.h"
#include "parsers/symbols/elf_file.h"
#include "parsers/symbols/kallsyms.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Opening a device can have effects, and so can opening a file of /proc or tracefs, whose size is 0. */
int sources_open(const struct symbol_sources *sources, const char *path, struct stat *status)
{
    const char *root = sources->root ? sources->root : "/";
    struct job attempt = {0};
    int descriptor;
    return confined_find(root, path, status, NULL, &attempt) && status->st_size &&
                   confined_find(root, path, status, &descriptor, &attempt)
               ? descriptor
               : -1;
}

void read_up_to(int descriptor, size_t limit, struct buffer *out, struct job *job)
{
    enum { STEP = 64 << 10 };
    if (descriptor < 0)
        return;
    for (char *into; out->size < limit && job_continues(job) && (into = buffer_reserve(out, STEP));) {
        ssize_t got = read(descriptor, into, STEP);
        if (got <= 0 && (!got || errno != EINTR))
            break;
        out->size += got > 0 ? (size_t)got : 0;
    }
    close(descriptor);
    if (out->failed)
        job_no_memory(job);
}

bool append_perf_cache(struct buffer *path)
{
    const char *cache = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
    if (cache || home)
        buffer_printf(path, "%s%s", cache ? cache : home, cache ? "" : "/.debug");
    return cache || home;
}

void append_build_id(struct buffer *out, struct span bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        buffer_printf(out, "%02x", (uint8_t)bytes.at[i]);
}

struct search {
    struct symbol_sources *sources;
    char path[PATH_MAX];
    size_t found;
    struct job *job;
};

/* Takes the file at the search's path, if it can give names. */
static void consider_file(struct search *search)
{
    struct symbol_sources *sources = search->sources;
    struct span path = span_of(search->path);
    struct stat status;
    struct elf_facts facts = {SPAN("")};
    int descriptor = sources_open(sources, search->path, &status);
    bool is_jit_map =
        span_starts_with(span_base_name(path), SPAN("perf-")) && span_ends_with(path, SPAN(".map"));
    struct elf_file *elf = elf_file_open(descriptor, &facts, search->job);
    if (!elf && (!is_jit_map || descriptor < 0))
        return;
    string_id id = VEC_RESERVE(&sources->files, sources->files.count + 1)
                       ? strings_intern_bytes(&sources->paths, path)
                       : NO_STRING;
    if (id && VEC_EXTEND(&sources->files, id)) {
        struct given_file *file = &sources->files.items[id - 1];
        *file = (struct given_file){strings_text(&sources->paths, id), .build_id_size = facts.build_id.size};
        memcpy(file->build_id, facts.build_id.at, facts.build_id.size);
        search->found++;
    } else {
        job_no_memory(search->job);
    }
    elf_file_close(elf);
}

/* Links to folders are not followed, so the walk ends. It takes over the descriptor. */
static void search_folder(struct search *search, int descriptor, int depth)
{
    enum { DEEPEST = 64 };
    DIR *folder = fdopendir(descriptor);
    if (!folder) {
        close(descriptor);
        job_no_memory(search->job);
        return;
    }
    char *end = search->path + strlen(search->path);
    size_t room = sizeof search->path - (size_t)(end - search->path);
    for (const struct dirent *entry; job_continues(search->job) && (entry = readdir(folder));) {
        if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..") ||
            (size_t)snprintf(end, room, "/%s", entry->d_name) >= room)
            continue;
        int inner = openat(descriptor, entry->d_name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (inner < 0)
            consider_file(search);
        else if (depth < DEEPEST)
            search_folder(search, inner, depth + 1);
        else
            close(inner);
    }
    closedir(folder);
}

/* The files are opened later, whatever the working directory or the root has become. */
static bool make_absolute(struct search *search, const char *path)
{
    char here[PATH_MAX];
    const char *start = *path == '/' ? "" : search->sources->root;
    if (!start && !(start = getcwd(here, sizeof here)))
        return job_fail_errno(search->job, "cannot open", errno);
    return snprintf(search->path, sizeof search->path, "%s/%s", start, path + (*path == '/')) < PATH_MAX ||
           job_fail_errno(search->job, "cannot open", ENAMETOOLONG);
}

bool sources_add(struct symbol_sources *sources, const char *path, size_t *count, struct job *job)
{
    struct search search = {sources, .job = job};
    struct job attempt = {0};
    struct stat status;
    if (!make_absolute(&search, path))
        return false;
    sources->version++;
    if (!file_stat(path, sources->root, &status, &attempt) && attempt.error == EISDIR) {
        int descriptor = open(search.path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (descriptor < 0)
            return job_fail_errno(job, "cannot open", errno);
        search_folder(&search, descriptor, 0);
    } else {
        consider_file(&search);
        if (!search.found && job->status == JOB_OK)
            return kallsyms_take(sources, path, count, job);
    }
    *count = search.found;
    return job->status == JOB_OK;
}

void sources_free(struct symbol_sources *sources)
{
    buffer_free(&sources->kallsyms);
    VEC_FREE(&sources->files);
    strings_free(&sources->paths);
}
