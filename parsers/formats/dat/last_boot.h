/* A persistent instance can hold the events of the boot before, when the kernel and its modules lay elsewhere
 * than the file's symbols say. */
#ifndef FTRACE_DAT_LAST_BOOT_H
#define FTRACE_DAT_LAST_BOOT_H

#include "parsers/formats/dat/container.h"
#include "parsers/tracefmt/kernel_names.h"

/* A zeroed one is empty. */
struct last_boots {
    struct last_boot {
        uint32_t instance;
        struct relocations relocations;
    } all[LAST_BOOT_LIMIT];
    size_t count;
    struct arena storage;
};

bool last_boots_read(struct last_boots *boots, const struct container *container, struct kernel_names *names,
                     struct job *job);

/* NULL if the instance is of the file's own boot. */
static inline const struct relocations *last_boot_of(const struct last_boots *boots, uint32_t instance)
{
    for (size_t i = 0; i < boots->count; i++)
        if (boots->all[i].instance == instance)
            return &boots->all[i].relocations;
    return NULL;
}

#endif
