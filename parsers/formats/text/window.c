#include "parsers/formats/text/window.h"

#include <stdlib.h>

enum { WINDOW_SIZE = 4096, WINDOW_COUNT = 2039 };

struct window {
    uint64_t number;
    size_t size;
    char bytes[WINDOW_SIZE];
};

bool windows_read(struct windows *windows, struct source *source, uint64_t offset, char *into, size_t size,
                  struct job *job)
{
    if (!windows->slots && !(windows->slots = calloc(WINDOW_COUNT, sizeof *windows->slots)))
        return job_no_memory(job);
    while (size) {
        uint64_t number = offset / WINDOW_SIZE;
        struct window *window = &windows->slots[number % WINDOW_COUNT];
        if (window->number != number || !window->size) {
            size_t got;
            window->size = 0;
            if (!source_read(source, number * WINDOW_SIZE, window->bytes, WINDOW_SIZE, &got, job) ||
                !source_intact(source, job))
                return false;
            window->number = number;
            window->size = got;
        }
        size_t start = offset % WINDOW_SIZE;
        if (start >= window->size)
            return job_fail(job, "the file changed while it was being read");
        size_t part = size < window->size - start ? size : window->size - start;
        into = platform_copy(into, window->bytes + start, part);
        offset += part;
        size -= part;
    }
    return true;
}

void windows_free(struct windows *windows)
{
    free(windows->slots);
}
