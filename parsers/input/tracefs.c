#include "parsers/input/tracefs.h"

#include "parsers/base/number.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* A CPU's `stats` starts with "entries: 42". */
static int64_t read_entries(const char *path)
{
    char bytes[40];
    int stats = platform_open_regular_file(AT_FDCWD, path);
    if (stats < 0)
        return 0;
    ssize_t size = read(stats, bytes, sizeof bytes);
    close(stats);
    struct span text = {bytes, size > 0 ? (size_t)size : 0};
    uint64_t entries;
    return span_take(&text, SPAN("entries: ")) && take_decimal(&text, &entries) ? (uint32_t)entries : 0;
}

int64_t tracefs_count_events(int descriptor)
{
    char path[PATH_MAX], pattern[PATH_MAX + sizeof "per_cpu/cpu*/stats"];
    if (!platform_path_of(descriptor, path) || !span_ends_with(span_of(path), SPAN("/trace")))
        return -1;
    /* An instance has a `trace`, and so has each of its CPUs. */
    snprintf(pattern, sizeof pattern, "%.*s%s", (int)(strlen(path) - strlen("trace")), path,
             strstr(path, "/per_cpu/") ? "stats" : "per_cpu/cpu*/stats");
    glob_t found;
    int64_t events = glob(pattern, GLOB_NOSORT, NULL, &found) == 0 ? 0 : -1;
    for (size_t i = 0; i < found.gl_pathc; i++)
        events += read_entries(found.gl_pathv[i]);
    globfree(&found);
    return events;
}
