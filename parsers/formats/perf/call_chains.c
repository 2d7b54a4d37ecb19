/* Names the addresses of a sample's call chain. */
#include "parsers/formats/perf/file.h"

/* The highest values in a chain are no addresses, but say whose frames follow. */
#define FIRST_MARK ((uint64_t)-4095)
#define MARK_KERNEL ((uint64_t)-128)
#define MARK_USER ((uint64_t)-512)
#define MARK_DEFERRED ((uint64_t)-640)

struct unwinding {
    struct perf_reader *reader;
    const struct perf_file *file;
    const struct origin *origin;
    struct job *job;
    unsigned mode;
};

static struct frame kernel_frame(const struct unwinding *unwinding, uint64_t address)
{
    struct perf_reader *reader = unwinding->reader;
    struct recent_symbol *recent = &reader->symbols[hash_mix(0, address) % COUNT_OF(reader->symbols)];
    if (!recent->name.at || recent->address != address) {
        struct symbol symbol;
        bool found =
            lookup_symbol(&(struct name_lookup){unwinding->file->names}, address, &symbol, unwinding->job);
        if (unwinding->job->status != JOB_OK)
            return (struct frame){0};
        *recent = (struct recent_symbol){address, found ? symbol.name : SPAN("")};
    }
    if (recent->name.size)
        return (struct frame){recent->name};
    struct span module = mapped_file_at(&unwinding->file->tasks, KERNEL_PID, address, unwinding->origin->ts);
    return (struct frame){.file = module.size ? module : SPAN(KERNEL_FILE)};
}

static bool add_frame(const struct unwinding *unwinding, uint64_t address)
{
    struct frame frame = {0};
    if (unwinding->mode == MODE_KERNEL)
        frame = kernel_frame(unwinding, address);
    else if (unwinding->mode == MODE_USER && unwinding->origin->pid > 0)
        frame.file =
            mapped_file_at(&unwinding->file->tasks, unwinding->origin->pid, address, unwinding->origin->ts);
    return VEC_PUSH(&unwinding->reader->frames, frame);
}

static struct span deferred_chain(const struct perf_file *file, uint64_t cookie)
{
    uint32_t place = map_get(&file->deferred, (struct map_key){cookie});
    if (!place)
        return SPAN("");
    const char *start = file->deferred_chains.bytes + 8 * (size_t)(place - 1);
    return (struct span){start + 8, 8 * (size_t)load_number(start, 8, file->attrs.big_endian)};
}

static bool add_chain(struct unwinding *unwinding, struct span addresses)
{
    struct binary chain = {addresses, unwinding->file->attrs.big_endian};
    for (bool deferred = false; chain.rest.size && !chain.overrun;) {
        uint64_t address = binary_number(&chain, 8);
        if (address == MARK_DEFERRED && !deferred) {
            chain.rest = deferred_chain(unwinding->file, binary_number(&chain, 8));
            unwinding->mode = MODE_USER;
            deferred = true;
        } else if (address >= FIRST_MARK) {
            unwinding->mode = address == MARK_KERNEL ? MODE_KERNEL : address == MARK_USER ? MODE_USER : 0;
        } else if (!add_frame(unwinding, address)) {
            return false;
        }
    }
    return true;
}

bool perf_fold_sample(struct perf_reader *reader, const struct perf_sample *sample, unsigned mode,
                      struct batch *batch, const char **stack, struct job *job)
{
    /* A chain is 8 bytes a frame in the file, and a name may be a thousand times that. */
    enum { BLOCK_TEXT_LIMIT = 64 << 20 };
    struct unwinding unwinding = {reader, (const struct perf_file *)reader->base.file, &sample->origin, job,
                                  mode};
    reader->frames.count = 0;
    if (!add_chain(&unwinding, sample->chain))
        return job_no_memory(job);
    /* A tracepoint's own address says nothing that its name does not. */
    if (!reader->frames.count && sample->ip && !attr_has_records(sample->attr)) {
        unwinding.mode = mode;
        if (!add_frame(&unwinding, sample->ip))
            return job_no_memory(job);
    }
    if (batch->scratch.bytes > BLOCK_TEXT_LIMIT)
        return job_fail(job, "the call chains of one block of it need more than %d MiB",
                        BLOCK_TEXT_LIMIT >> 20);
    return job->status == JOB_OK &&
           (fold_frames(reader->frames.items, reader->frames.count, &batch->scratch, stack) ||
            job_no_memory(job));
}
