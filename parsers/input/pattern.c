/* Not through glob(3), which cannot be interrupted or kept inside a directory. */
#include "parsers/input/pattern.h"

#include "parsers/input/archive.h"
#include "parsers/input/file.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <unistd.h>

struct search {
    const char *root;
    binary_trace_test is_binary_trace;
    struct span window; /* as the pattern ends */
    struct strings *paths;
    struct job *job;
    char path[PATH_MAX]; /* as far as it has been matched */
};

static bool add_path(struct search *search, const char *file, struct span member)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s%s", file, member.size ? "/" : "");
    buffer_append(&path, member);
    buffer_append(&path, search->window);
    bool added = !path.failed && strings_intern(search->paths, buffer_span(&path));
    buffer_free(&path);
    return added || job_no_memory(search->job);
}

/* Why a file cannot be read shows when its path is opened. */
static bool add_traces(struct search *search, const struct located *located)
{
    struct job attempt = *search->job;
    struct buffer names = {0};
    int descriptor = S_ISREG(located->status.st_mode) && located->status.st_size
                         ? file_open(located->file, search->root, &attempt)
                         : -1;
    if (descriptor >= 0) {
        struct chain chain = {descriptor,
                              .file_size = (uint64_t)located->status.st_size,
                              .kernel_events = -1,
                              .limits = SOURCE_LIMITS,
                              .is_binary_trace = search->is_binary_trace,
                              .trace_names = &names};
        archive_find_trace(&chain, span_of(located->member), &attempt);
        names.size = chain.several_traces ? names.size : 0;
        chain_free(&chain);
        close(descriptor);
    }
    if (attempt.status != JOB_FAILED)
        *search->job = attempt;
    bool ok = search->job->status == JOB_OK && (!names.failed || job_no_memory(search->job)) &&
              (names.size || add_path(search, search->path, SPAN("")));
    for (struct span rest = buffer_span(&names); ok && rest.size;)
        ok = add_path(search, located->file, span_take_until(&rest, '\n'));
    buffer_free(&names);
    return ok;
}

static bool add_file(struct search *search, bool was_listed)
{
    struct located located;
    struct job attempt = {0};
    if (file_locate(search->path, search->root, &located, &attempt))
        return add_traces(search, &located);
    bool is_broken_link = was_listed && attempt.error != EISDIR && !search->root;
    return !is_broken_link || add_path(search, search->path, SPAN(""));
}

static DIR *open_directory(const struct search *search)
{
    const char *path = *search->path ? search->path : ".";
    if (!search->root)
        return opendir(path);
    char whole[2 * PATH_MAX];
    struct stat status;
    struct job walk = {0};
    file_stat(path, search->root, &status, &walk);
    snprintf(whole, sizeof whole, "%s/%s", *path == '/' ? "" : search->root, path);
    return walk.error == EISDIR ? opendir(whole) : NULL;
}

/* Matches `rest` below the first `size` bytes of the path. */
static bool match(struct search *search, size_t size, struct span rest)
{
    const char *slash = span_find_char(rest, '/');
    struct span name = span_take_until(&rest, '/');
    char wanted[NAME_MAX + 1], *end = search->path + size;
    if (name.size > NAME_MAX || size + NAME_MAX + 2 > sizeof search->path)
        return job_fail_errno(search->job, "cannot open", ENAMETOOLONG);
    *platform_copy(wanted, name.at, name.size) = *end = '\0';
    if (!strpbrk(wanted, "*?[\\")) {
        size += (size_t)sprintf(end, "%s%s", wanted, slash ? "/" : "");
        return slash ? match(search, size, rest) : add_file(search, false);
    }
    DIR *directory = open_directory(search);
    if (!directory)
        return (errno != ENOMEM && errno != EMFILE) || job_fail_errno(search->job, "cannot open", errno);
    for (const struct dirent *entry; job_continues(search->job) && (entry = readdir(directory));) {
        if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..") ||
            fnmatch(wanted, entry->d_name, FNM_PERIOD) != 0)
            continue;
        size_t longer = size + (size_t)snprintf(end, NAME_MAX + 2, "%s%s", entry->d_name, slash ? "/" : "");
        slash ? match(search, longer, rest) : add_file(search, true);
    }
    closedir(directory);
    return search->job->status == JOB_OK;
}

bool pattern_expand(const char *pattern, const char *root, binary_trace_test is_binary_trace,
                    struct strings *paths, struct job *job)
{
    struct span names = span_of(pattern);
    struct window window = window_take(&names);
    if (window.from > window.to)
        return job_fail(job, "the window ends before it starts");
    struct search search = {root, is_binary_trace, span_of(span_end(names)), paths, job};
    if (!match(&search, 0, names) || paths->texts.count)
        return job->status == JOB_OK;
    /* As in a shell, a pattern that matches nothing may be a file's own name. */
    snprintf(search.path, sizeof search.path, "%s", pattern);
    search.window = SPAN("");
    return add_file(&search, false);
}
