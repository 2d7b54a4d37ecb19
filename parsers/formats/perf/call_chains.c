/* A sample's stack is kept as its addresses, and its frames are listed only when a query asks for them. */
#include "parsers/events/frames.h"
#include "parsers/formats/perf/file.h"

/* The highest values in a chain are no addresses, but say whose frames follow. */
#define FIRST_MARK ((uint64_t)-4095)
#define MARK_KERNEL ((uint64_t)-128)
#define MARK_USER ((uint64_t)-512)
#define MARK_DEFERRED ((uint64_t)-640)

/* Marks and addresses follow it, innermost first. It has no padding, so equal stacks have equal bytes. */
struct chain_head {
    address_space kernel_space, user_space;
    /* Where the sample's body lies, if the rest has to be unwound from the copy of the stack in it. */
    uint64_t sample_offset;
    uint32_t sample_size, stream;
};

static void append_word(struct buffer *chain, uint64_t word)
{
    buffer_append(chain, (struct span){(const char *)&word, sizeof word});
}

static struct span deferred_chain(const struct perf_file *file, uint64_t cookie)
{
    uint32_t place = map_get(&file->deferred, (struct map_key){cookie});
    if (!place)
        return SPAN("");
    const char *start = file->deferred_chains.bytes + 8 * (size_t)(place - 1);
    return (struct span){start + 8, 8 * (size_t)load_number(start, 8, file->attrs.big_endian)};
}

/* With --call-graph lbr the processor has noted the calls, and only the first of the user's frames counts. */
static void append_calls(struct buffer *out, struct binary calls, bool has_user_frame)
{
    if (!has_user_frame) {
        append_word(out, MARK_USER);
        append_word(out, load_number(calls.rest.at + 8, 8, calls.big_endian));
    }
    for (; calls.rest.size; binary_bytes(&calls, BRANCH_SIZE - 8))
        append_word(out, binary_number(&calls, 8));
}

struct frame_counts {
    size_t all, of_user;
};

static struct frame_counts append_chain(struct buffer *out, const struct perf_file *file,
                                        const struct perf_sample *sample, uint64_t mark)
{
    struct frame_counts counts = {0};
    struct binary chain = {sample->chain, file->attrs.big_endian};
    append_word(out, mark);
    for (bool deferred = false;
         chain.rest.size && !chain.overrun && !(counts.of_user && sample->calls.size);) {
        uint64_t word = binary_number(&chain, 8);
        if (word == MARK_DEFERRED && !deferred) {
            chain.rest = deferred_chain(file, binary_number(&chain, 8));
            word = MARK_USER;
            deferred = true;
        }
        append_word(out, word);
        mark = word >= FIRST_MARK ? word : mark;
        counts.all += word < FIRST_MARK;
        counts.of_user += word < FIRST_MARK && mark == MARK_USER;
    }
    return counts;
}

bool perf_record_stack(struct perf_reader *reader, const struct perf_sample *sample,
                       struct sample_place place, struct batch *batch, const char **stack)
{
    const struct perf_file *file = (const struct perf_file *)reader->base.file;
    const struct history *spaces = &file->tasks.spaces_by_pid;
    const struct origin *origin = &sample->origin;
    struct buffer *chain = &reader->chain;
    struct chain_head head = {history_at(spaces, KERNEL_PID, origin->ts)};
    uint64_t mark = place.mode == MODE_KERNEL ? MARK_KERNEL
                    : place.mode == MODE_USER ? MARK_USER
                                              : FIRST_MARK;
    buffer_clear(chain);
    buffer_append(chain, (struct span){(const char *)&head, sizeof head});
    struct frame_counts counts = append_chain(chain, file, sample, mark);
    bool unwinds = !counts.of_user && can_unwind(file, sample);
    /* A tracepoint's own address says nothing that its name does not. */
    if (!counts.all && sample->ip && !attr_has_records(sample->attr) && !(unwinds && mark == MARK_USER)) {
        append_word(chain, mark);
        append_word(chain, sample->ip);
        counts = (struct frame_counts){1, mark == MARK_USER};
    }
    if (sample->calls.size)
        append_calls(chain, (struct binary){sample->calls, file->attrs.big_endian}, counts.of_user);
    else if (unwinds)
        head = (struct chain_head){head.kernel_space, 0, place.offset, place.size, place.stream};
    else if (!counts.all)
        return !chain->failed;
    if (origin->pid > 0 && (counts.of_user || unwinds || sample->calls.size))
        head.user_space = history_at(spaces, origin->pid, origin->ts);
    return !chain->failed && memcpy(chain->bytes, &head, sizeof head) &&
           (*stack = keep_unnamed_stack(buffer_span(chain), &batch->scratch));
}

static struct code_place place_in(const struct perf_file *file, const struct mapping *mapping,
                                  uint64_t address)
{
    if (!mapping)
        return (struct code_place){0};
    enum offset_base base = file->base.code.files.items[mapping->file - 1].base;
    uint64_t offset = address - mapping->start + (base == FROM_FILE_START ? mapping->offset : 0);
    return (struct code_place){mapping->file, base == FROM_ADDRESS_ZERO ? address : offset, mapping->offset,
                               mapping->size};
}

static struct code_place user_place(const struct perf_file *file, address_space space, uint64_t address)
{
    return place_in(file, mapping_at(&file->tasks.mappings, space, address), address);
}

/* kallsyms has no sizes, so an address in code that it lacks would take the name before it. A name counts
 * only if it starts in the same mapping, and is not the mark of an end. */
static void add_kernel_frame(const struct perf_file *file, address_space space, uint64_t address,
                             struct namer *namer)
{
    const struct mapping *mapping = mapping_at(&file->tasks.mappings, space, address);
    struct code_place place = place_in(file, mapping, address);
    struct symbol symbol;
    bool is_loaded_code = mapping && file->base.code.files.items[place.file - 1].is_function;
    if (is_loaded_code)
        namer_add_name(namer, file->base.code.files.items[place.file - 1].path);
    else if (lookup_symbol(&(struct name_lookup){file->names}, address, &symbol, namer->job) &&
             mapping_at(&file->tasks.mappings, space, address - symbol.offset) == mapping &&
             !is_one_of(symbol.name, "_etext _einittext"))
        namer_add_name(namer, symbol.name);
    else
        namer_add_listed_place(namer, mapping ? place : (struct code_place){file->kernel_file, address});
}

static void add_unwound_frames(const struct perf_file *file, const struct chain_head *head,
                               struct namer *namer)
{
    struct buffer body = {0};
    struct perf_sample sample;
    if (perf_read_bytes(file, head->stream, head->sample_offset, head->sample_size, &body, namer->job) &&
        sample_read(&file->attrs, buffer_span(&body), &sample) && can_unwind(file, &sample)) {
        struct thread_snapshot thread = snapshot_of(file, &sample);
        struct code_place place = user_place(file, head->user_space, thread.pc);
        namer_add_place(namer, place);
        for (int depth = 1; depth < DEEPEST_STACK && namer_unwind(namer, place, &thread); depth++) {
            place = user_place(file, head->user_space, thread.pc - thread.is_after_call);
            namer_add_place(namer, place);
        }
    }
    buffer_free(&body);
}

void perf_list_frames(struct format_file *base, struct span stack, struct namer *namer)
{
    const struct perf_file *file = (const struct perf_file *)base;
    struct chain_head head;
    memcpy(&head, stack.at, sizeof head);
    uint64_t mark = FIRST_MARK;
    for (size_t at = sizeof head; at < stack.size; at += 8) {
        uint64_t word = load_u64(stack.at + at);
        if (word >= FIRST_MARK)
            mark = word;
        else if (mark == MARK_KERNEL)
            add_kernel_frame(file, head.kernel_space, word, namer);
        else if (namer->sources)
            namer_add_place(namer, user_place(file, mark == MARK_USER ? head.user_space : 0, word));
    }
    if (head.sample_size && namer->sources)
        add_unwound_frames(file, &head, namer);
}
