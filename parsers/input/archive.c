/* An archive is gone through twice: once to look at the start of each member, and then up to the chosen one.
 * A member is looked at by a chain of its own, so it may be wrapped, or be an archive too. */
#include "parsers/input/archive.h"

#include "parsers/base/hash.h"
#include "parsers/base/map.h"
#include "parsers/base/utf8.h"
#include "parsers/input/sniff.h"
#include "parsers/input/spool.h"

#include <errno.h>
#include <unistd.h>

enum { LONGEST_LIST = 230 }; /* of names, so that the rest of the message fits */

/* What the first pass over an archive found. */
struct contents {
    size_t files, listed;
    struct map traces; /* by the hashes of their names */
    size_t chosen;     /* counting files from 1 */
    struct buffer list;
    size_t first_name_size;
    const char *unreadable; /* why some member could not be looked at */
    uint64_t spent;         /* see struct chain */
};

/* Makes a file of what the chain gives, if it is not one already, and leaves the chain empty. */
static bool set_aside(struct chain *chain, struct job *job)
{
    struct packed_file file = {chain->packing, chain->descriptor, chain->file_size};
    bool in_place = chain->file_size && !chain->wrapper_count;
    if (!in_place)
        file = (struct packed_file){chain->packing, spool_create(job), 0};
    for (struct span bytes; !in_place && job->status == JOB_OK && !chain_ended(chain);) {
        if (chain_next(chain, true, &bytes, job) && spool_write(file.descriptor, file.size, bytes, job))
            file.size += bytes.size;
    }
    double file_share = in_place || !file.size ? 1 : (double)chain_consumed(chain) / (double)file.size;
    chain_stop(chain);
    chain->packed = file;
    chain->packed_is_spool = !in_place && file.descriptor >= 0;
    chain->file_share = file_share;
    chain->gave_up |= job->status != JOB_OK;
    return job->status == JOB_OK && chain_add_wrapper(chain, packing_name(file.packing), job);
}

/* A chain over the member that `outer`'s unpacker is at. */
static struct chain probe_of(const struct chain *outer, const struct contents *contents)
{
    return (struct chain){.limits = outer->limits,
                          .is_binary_trace = outer->is_binary_trace,
                          .unpacker = outer->unpacker,
                          .unpacker_is_lent = true,
                          .file_share = outer->file_share,
                          .probing = true,
                          .spent = contents->spent,
                          .wrapper_count = outer->wrapper_count};
}

static bool end_probe(struct chain *outer, struct chain *probe, struct contents *contents)
{
    chain_free(probe);
    contents->spent = probe->spent;
    outer->gave_up |= probe->gave_up;
    return !probe->gave_up;
}

/* Fails only for a reason that is not the member's own. */
static bool member_is_trace(struct chain *outer, struct contents *contents, bool *is_trace, struct job *job)
{
    struct chain probe = probe_of(outer, contents);
    struct job trial = *job;
    struct span head;
    if (archive_find_trace(&probe, SPAN(""), &trial) && chain_head(&probe, &head, &trial))
        *is_trace = probe.surely_trace || sniff_shows_trace(head);
    else
        *is_trace = probe.several_traces;
    if (!*is_trace && !contents->unreadable)
        contents->unreadable = probe.findings.truncated;
    if (end_probe(outer, &probe, contents) && (trial.status == JOB_OK || trial.status == JOB_FAILED))
        return true;
    *job = trial;
    return false;
}

/* libarchive would do this by itself, but with no limit and no way to stop it. */
static bool pass_member(struct chain *outer, struct contents *contents, struct job *job)
{
    if (!unpacker_cannot_skip(outer->unpacker))
        return true;
    struct chain probe = probe_of(outer, contents);
    bool passed = chain_discard(&probe, job);
    return end_probe(outer, &probe, contents) && passed;
}

static void list_trace(struct contents *contents, struct span folder, struct span name)
{
    struct buffer *list = &contents->list;
    size_t earlier = contents->traces.count;
    bool was_mended = span_find(name, SPAN("\xEF\xBF\xBD")); /* so it may stand for several names */
    struct map_key key = {hash_span(name), was_mended ? contents->files : 0};
    list->failed |= !map_put(&contents->traces, key, 1);
    if (contents->traces.count == earlier ||
        (earlier && list->size + folder.size + name.size + 2 > LONGEST_LIST))
        return;
    buffer_append(list, contents->listed ? SPAN(", ") : SPAN(""));
    buffer_append(list, folder);
    buffer_append(list, name);
    if (!contents->listed++) {
        list->size = utf8_valid_prefix(span_front(buffer_span(list), LONGEST_LIST));
        contents->first_name_size = list->size;
    }
}

/* Consumes `name` if the path is that, or leads through it. */
static bool take_name(struct span *path, struct span name)
{
    struct span rest = unpacker_relative_name(*path);
    if (!span_take(&rest, name) || (rest.size && !span_take_char(&rest, '/')))
        return false;
    *path = rest;
    return true;
}

static bool read_contents(struct chain *chain, struct span wanted, struct contents *contents, struct job *job)
{
    struct span name;
    bool in_bundle = false;
    for (bool found; unpacker_next(chain->unpacker, &found, &name, &chain->findings, job) && found;) {
        bool is_trace = false;
        contents->files++;
        bool is_addition = in_bundle && is_bundle_addition(name);
        in_bundle = is_addition || span_equals(name, SPAN(BUNDLE_TRACE));
        if (!wanted.size && !is_addition && !member_is_trace(chain, contents, &is_trace, job))
            return false;
        if (is_trace)
            list_trace(contents, buffer_span(&chain->member), name);
        if (is_trace && chain->trace_names) {
            buffer_append(chain->trace_names, buffer_span(&chain->member));
            buffer_printf(chain->trace_names, "%.*s\n", (int)name.size, name.at);
        }
        /* Of files with one name the last is chosen, as unpacking the archive would leave that one. */
        struct span rest = wanted;
        if (wanted.size ? take_name(&rest, name) : is_trace)
            contents->chosen = contents->files;
        if (!pass_member(chain, contents, job))
            return false;
    }
    return job->status == JOB_OK && (!contents->list.failed || job_no_memory(job));
}

static bool refuse_several(struct contents *contents, struct job *job)
{
    struct buffer *list = &contents->list;
    size_t traces = contents->traces.count;
    if (contents->listed < traces)
        buffer_printf(list, " and %zu more", traces - contents->listed);
    struct span example = contents->first_name_size <= LONGEST_LIST / 4
                              ? span_front(buffer_span(list), contents->first_name_size)
                              : SPAN("NAME");
    return job_fail(job, "an archive of %zu traces: %.*s; name one by continuing the path, as in 'FILE/%.*s'",
                    traces, (int)list->size, buffer_span(list).at, (int)example.size, example.at);
}

static bool choose_member(struct chain *chain, struct span wanted, size_t *chosen, struct job *job)
{
    struct contents contents = {.spent = chain->spent};
    if (chain->trace_names)
        buffer_clear(chain->trace_names);
    bool read = read_contents(chain, wanted, &contents, job);
    if (chain->probing)
        chain->spent = contents.spent;
    /* A lone file is read whatever it looks like, which also gives the best reason if it is no trace. */
    *chosen = !wanted.size && contents.files == 1 ? 1 : contents.chosen;
    chain->several_traces = read && contents.traces.count > 1;
    const char *damage = chain->findings.truncated ? chain->findings.truncated : contents.unreadable;
    if (chain->several_traces)
        refuse_several(&contents, job);
    else if (read && !*chosen && wanted.size)
        job_fail(job, "the archive has no file of that name; open the archive itself to find its traces");
    else if (read && !*chosen)
        job_fail(job, "an archive that holds no trace%s%s", damage ? " that can be read: " : "",
                 damage ? damage : "");
    buffer_free(&contents.list);
    map_free(&contents.traces);
    return job->status == JOB_OK;
}

static bool rewind_archive(struct chain *chain, struct job *job)
{
    unpacker_close(chain->unpacker);
    chain->unpacker = unpacker_open(chain->packed, job);
    return chain->unpacker != NULL;
}

/* Leaves the chain's unpacker at the start of the member that is to be read. */
static bool go_to_member(struct chain *chain, struct span *wanted, struct job *job)
{
    bool archive = packing_is_archive(chain->packed.packing), found;
    size_t chosen = 1;
    if (!rewind_archive(chain, job) ||
        (archive && !(choose_member(chain, *wanted, &chosen, job) && rewind_archive(chain, job))))
        return false;
    struct contents passed = {.spent = chain->spent};
    struct span name;
    while (unpacker_next(chain->unpacker, &found, &name, &chain->findings, job) && found && --chosen)
        if (!pass_member(chain, &passed, job))
            return false;
    chain->reads_bundle = archive && job->status == JOB_OK && span_equals(name, SPAN(BUNDLE_TRACE));
    if (archive && job->status == JOB_OK) {
        take_name(wanted, name);
        buffer_append(&chain->member, name);
        buffer_append_char(&chain->member, '/');
    }
    return job->status == JOB_OK && (!chain->member.failed || job_no_memory(job));
}

bool archive_find_trace(struct chain *chain, struct span member, struct job *job)
{
    while (chain_start(chain, job) && chain->is_packed)
        if (!set_aside(chain, job) || !go_to_member(chain, &member, job))
            return false;
    return job->status == JOB_OK && (!member.size || job_fail_errno(job, "cannot open", ENOTDIR));
}
