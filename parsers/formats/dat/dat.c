#include "parsers/formats/dat/file.h"
#include "parsers/formats/dat/printer.h"

#include <stdlib.h>

struct dat_file *dat_open(struct source *source, const struct decoder *decoder, struct job *job)
{
    struct dat_file *file = calloc(1, sizeof *file);
    if (!file) {
        job_no_memory(job);
        return NULL;
    }
    file->decoder = decoder;
    file->printer = printer_create(file, job);
    if (file->printer && container_open(&file->container, source, job) &&
        formats_open(&file->formats, &file->container, job) &&
        names_load(&file->tasks, &file->container, PART_CMDLINES, job))
        return file;
    dat_close(file);
    return NULL;
}

void dat_close(struct dat_file *file)
{
    if (!file)
        return;
    printer_free(file->printer);
    container_free(&file->container);
    formats_free(&file->formats);
    names_free(&file->kallsyms);
    names_free(&file->constants);
    names_free(&file->tasks);
    map_free(&file->label_ids);
    strings_free(&file->labels);
    buffer_free(&file->printed);
    free(file);
}

size_t dat_bytes(const struct dat_file *file)
{
    const struct formats *formats = &file->formats;
    return sizeof *file + VEC_BYTES(&file->container.streams) + VEC_BYTES(&file->container.clock.samples) +
           formats->texts[0].size + formats->texts[1].size + VEC_BYTES(&formats->by_id) +
           formats->storage.bytes + names_bytes(&file->kallsyms) + names_bytes(&file->constants) +
           names_bytes(&file->tasks) + map_bytes(&file->label_ids) + strings_bytes(&file->labels);
}
