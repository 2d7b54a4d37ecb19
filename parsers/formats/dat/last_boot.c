#include "parsers/formats/dat/last_boot.h"

#include "parsers/base/number.h"

#include <stdlib.h>

enum { MODULE_LIMIT = 4096 };

/* Where things lie in the file's own boot. An address of 0 is not known. */
struct this_boot {
    uint64_t kernel;
    struct span modules; /* the text of /proc/modules */
};

/* "ext4 1134592 1 - Live 0xffffffffc0617000" */
static uint64_t find_module(struct span modules, struct span name)
{
    for (size_t lines = 0; modules.size && lines < MODULE_LIMIT; lines++) {
        struct span line = span_take_until(&modules, '\n');
        if (!span_equals(span_take_until(&line, ' '), name))
            continue;
        for (int i = 0; i < 4; i++)
            span_take_until(&line, ' ');
        uint64_t address;
        return take_hex(&line, &address) ? address : 0;
    }
    return 0;
}

static int compare_starts(const void *a, const void *b)
{
    const struct relocation *first = a, *second = b;
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    return (first->distance > second->distance) - (first->distance < second->distance);
}

/* Each line is an address, a tab, and "[kernel]" or a module. */
static bool read_places(struct relocations *relocations, struct span text, struct this_boot now,
                        struct arena *storage, struct job *job)
{
    size_t most = 1;
    for (size_t i = 0; i < text.size && most < MODULE_LIMIT; i++)
        most += text.at[i] == '\n';
    struct relocation *items = arena_alloc(storage, most * sizeof *items);
    if (!items)
        return job_no_memory(job);
    size_t count = 0;
    while (text.size && count < most && job_continues(job)) {
        struct span line = span_take_until(&text, '\n');
        uint64_t start;
        if (!take_hex(&line, &start) || !span_take_char(&line, '\t'))
            continue;
        uint64_t place = span_equals(line, SPAN("[kernel]")) ? now.kernel : find_module(now.modules, line);
        items[count++] = (struct relocation){start, place - start, !place};
    }
    qsort(items, count, sizeof *items, compare_starts);
    *relocations = (struct relocations){items, count};
    return job->status == JOB_OK;
}

static bool read_option(struct last_boots *boots, const struct container *container, struct span option,
                        struct this_boot now, struct job *job)
{
    struct span name = span_take_until(&option, ':');
    struct last_boot *boot = &boots->all[boots->count];
    for (size_t i = 0; i < container->instance_names.count; i++) {
        if (!span_equals(container->instance_names.items[i].name, name))
            continue;
        boot->instance = container->instance_names.items[i].instance;
        if (!read_places(&boot->relocations, option, now, &boots->storage, job))
            return false;
        /* It lists no places once the instance has been used again. */
        boots->count += boot->relocations.count > 0;
        break;
    }
    return true;
}

bool last_boots_read(struct last_boots *boots, const struct container *container, struct kernel_names *names,
                     struct job *job)
{
    if (!container->last_boot_count)
        return true;
    struct buffer modules = {0};
    container_load(container, container->modules, &modules, job);
    struct this_boot now = {names_address_of(kernel_names_table(names, NAMES_SYMBOLS, job), SPAN(" _text\n")),
                            buffer_span(&modules)};
    for (size_t i = 0; i < container->last_boot_count && job->status == JOB_OK; i++)
        read_option(boots, container, container->last_boots[i], now, job);
    buffer_free(&modules);
    return job->status == JOB_OK;
}
