#include "parsers/import/trace_file.h"

#include <stdlib.h>

static string_id name_of(struct event_names *names, const struct schema *schema)
{
    if (!VEC_EXTEND(&names->by_schema, (size_t)schema->id + 1))
        return NO_STRING;
    string_id *name = &names->by_schema.items[schema->id];
    return *name ? *name : (*name = strings_intern(&names->strings, schema->name));
}

void event_names_free(struct event_names *names)
{
    strings_free(&names->strings);
    VEC_FREE(&names->by_schema);
}

bool directory_entry_of(const struct event *event, struct event_names *names, struct directory_entry *entry)
{
    *entry = directory_entry_without_name(event);
    entry->name = name_of(names, event->schema);
    return entry->name != NO_STRING;
}

const struct event *directory_fetch(const struct directory_entry *entry, struct fetcher *fetcher,
                                    struct batch *batch, struct job *job)
{
    struct event *event = fetch_event(fetcher, entry->locator, batch, job);
    if (event) {
        event->ts = entry->ts;
        event->line = entry->line;
        event->tid = entry->tid;
    }
    return event;
}

size_t directory_bytes(const struct directory *directory)
{
    return VEC_BYTES(&directory->entries) + strings_bytes(&directory->names.strings);
}

void directory_free(struct directory *directory)
{
    if (!directory)
        return;
    VEC_FREE(&directory->entries);
    event_names_free(&directory->names);
    free(directory);
}

static bool add_events(void *context, const struct numbered_event *events, size_t count, struct job *job)
{
    struct directory *directory = context;
    for (size_t i = 0; i < count; i++) {
        struct directory_entry *entry = VEC_ADD(&directory->entries);
        if (!entry || !directory_entry_of(events[i].event, &directory->names, entry))
            return job_no_memory(job);
        directory->out_of_order |=
            entry->untimed || (directory->entries.count > 1 && entry->ts < entry[-1].ts);
    }
    return true;
}

bool trace_file_list_events(struct trace_file *file, unsigned threads, struct job *job)
{
    if (file->directory)
        return true;
    if (!source_has_end(file->source, job))
        return false;
    struct directory *directory = calloc(1, sizeof *directory);
    if (!directory)
        return job_no_memory(job);
    struct numbering numbering = {file->content, .selection = ALL_EVENTS, .context = directory};
    bool ok = trace_file_check_read(file, numbering_run(&numbering, threads, add_events, job), job);
    numbering_free(&numbering);
    if (ok)
        file->directory = directory;
    else
        directory_free(directory);
    return ok;
}
