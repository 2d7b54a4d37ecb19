/* With --call-graph dwarf, a sample has the user's registers and a copy of the top of their stack. */
#include "parsers/formats/perf/file.h"

struct processor {
    const char *machines;
    uint8_t word_size;
    uint8_t pc;                      /* perf's number for it */
    uint8_t stack_pointer, count;    /* DWARF's number for it, and how many registers it numbers */
    uint8_t numbers[REGISTER_COUNT]; /* perf's for each of those, if they differ */
};

static const struct processor processors[] = {
    {"x86_64", 8, 8, 7, 17, {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8}},
    {"x86_64 i386 i486 i586 i686", 4, 8, 4, 9, {0, 2, 3, 1, 7, 6, 4, 5, 8}},
    {"aarch64", 8, 32, 31, 32},
    {"riscv64", 8, 0, 2, 32},
};

/* NULL if we do not know its registers. */
static const struct processor *processor_of(const struct perf_file *file, size_t word_size)
{
    for (size_t i = 0; i < COUNT_OF(processors); i++) {
        if (processors[i].word_size == word_size &&
            is_one_of(file->base.facts.machine, processors[i].machines))
            return &processors[i];
    }
    return NULL;
}

bool knows_registers(const struct perf_file *file)
{
    return processor_of(file, 8) || processor_of(file, 4);
}

/* A sample has only the registers that its attr asks for. */
static bool read_register(const struct perf_file *file, const struct perf_sample *sample, unsigned number,
                          uint64_t *value)
{
    uint64_t bit = UINT64_C(1) << number, recorded = sample->attr->user_registers;
    size_t position = (size_t)__builtin_popcountll(recorded & (bit - 1));
    if (recorded & bit)
        *value = load_number(sample->registers.at + 8 * position, 8, file->attrs.big_endian);
    return recorded & bit;
}

bool can_unwind(const struct perf_file *file, const struct perf_sample *sample)
{
    const struct processor *processor =
        sample->user_stack.size ? processor_of(file, sample->word_size) : NULL;
    return processor && sample->attr->user_registers >> processor->pc & 1;
}

struct thread_snapshot snapshot_of(const struct perf_file *file, const struct perf_sample *sample)
{
    const struct processor *processor = processor_of(file, sample->word_size);
    struct thread_snapshot thread = {.stack_pointer = processor->stack_pointer,
                                     .word_size = processor->word_size,
                                     .stack = sample->user_stack,
                                     .big_endian = file->attrs.big_endian};
    for (unsigned i = 0; i < processor->count && i < REGISTER_COUNT; i++) {
        unsigned number = processor->numbers[1] ? processor->numbers[i] : i;
        if (read_register(file, sample, number, &thread.registers[i]))
            thread.known |= 1U << i;
    }
    read_register(file, sample, processor->pc, &thread.pc);
    thread.stack_address = thread.registers[thread.stack_pointer];
    return thread;
}
