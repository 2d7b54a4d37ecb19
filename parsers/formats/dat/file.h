/* What the readers of one trace.dat share. */
#ifndef FTRACE_DAT_FILE_H
#define FTRACE_DAT_FILE_H

#include "parsers/base/map.h"
#include "parsers/base/strings.h"
#include "parsers/formats/dat/dat.h"
#include "parsers/formats/dat/format.h"
#include "parsers/formats/dat/names.h"

struct dat_file {
    const struct decoder *decoder;
    struct container container;
    struct formats formats;
    struct name_table kallsyms, constants, tasks;
    struct printer *printer;

    struct map label_ids; /* from an event's id, a field and its number */
    struct strings labels;
    struct recent_label {
        const struct bound_field *field;
        uint64_t value;
        struct span text;
    } recent_labels[64];   /* in front of the map, since most events have a label */
    struct buffer printed; /* scratch */
};

static inline bool dat_load_symbols(struct dat_file *file, struct job *job)
{
    return names_load(&file->kallsyms, &file->container, PART_KALLSYMS, job);
}

static inline bool dat_load_constants(struct dat_file *file, struct job *job)
{
    return names_load(&file->constants, &file->container, PART_PRINTK, job);
}

#endif
