/* libdw reads a file's call frame information, and gives the rules for an address: small expressions that say
 * where the caller's registers are. They are applied here to the copy of a stack that perf made. */
#include "parsers/symbols/elfutils/open_file.h"
#include "parsers/tracefmt/bytes.h"

#include <dwarf.h>

/* NULL if there are none, or the job failed. */
static Dwarf_Frame *rules_at(struct elf_file *file, uint64_t address, struct job *job)
{
    uint32_t number = map_get(&file->rules_by_address, (struct map_key){address});
    if (number)
        return file->rules.items[number - 1];
    if (!VEC_PUSH(&file->rules, NULL) ||
        !map_put(&file->rules_by_address, (struct map_key){address}, (uint32_t)file->rules.count)) {
        job_no_memory(job);
        return NULL;
    }
    Dwarf_Frame *rules;
    if (dwarf_cfi_addrframe(file->eh_frame, address, &rules) &&
        dwarf_cfi_addrframe(file->debug_frame, address, &rules))
        return NULL;
    return file->rules.items[file->rules.count - 1] = rules;
}

struct evaluation {
    const struct thread_snapshot *thread;
    uint64_t frame_address; /* DWARF's CFA */
    uint64_t stack[8];
    size_t depth;
    bool failed;
};

static uint64_t pop(struct evaluation *evaluation)
{
    evaluation->failed |= !evaluation->depth;
    return evaluation->depth ? evaluation->stack[--evaluation->depth] : 0;
}

static uint64_t read_register(struct evaluation *evaluation, uint64_t number)
{
    bool known = number < REGISTER_COUNT && evaluation->thread->known >> number & 1;
    evaluation->failed |= !known;
    return known ? evaluation->thread->registers[number] : 0;
}

static uint64_t read_memory(struct evaluation *evaluation, uint64_t address)
{
    const struct thread_snapshot *thread = evaluation->thread;
    struct binary stack = {thread->stack, thread->big_endian};
    binary_bytes(&stack, address - thread->stack_address);
    uint64_t word = binary_number(&stack, thread->word_size);
    evaluation->failed |= stack.overrun;
    return word;
}

/* Only the operations that compilers, linkers and C libraries use for this. */
static uint64_t result_of(struct evaluation *evaluation, const Dwarf_Op *op)
{
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        return op->atom - DW_OP_lit0;
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return read_register(evaluation, op->atom - DW_OP_breg0) + op->number;
    if (op->atom == DW_OP_call_frame_cfa)
        return evaluation->frame_address;
    if (op->atom == DW_OP_regx || op->atom == DW_OP_bregx)
        return read_register(evaluation, op->number) + (op->atom == DW_OP_bregx ? op->number2 : 0);
    uint64_t top = pop(evaluation);
    switch (op->atom) {
    case DW_OP_stack_value:
        return top;
    case DW_OP_deref:
        return read_memory(evaluation, top);
    case DW_OP_plus_uconst:
        return top + op->number;
    case DW_OP_plus:
        return pop(evaluation) + top;
    case DW_OP_and:
        return pop(evaluation) & top;
    case DW_OP_shl:
        return pop(evaluation) << top % 64;
    case DW_OP_ge:
        return (int64_t)pop(evaluation) >= (int64_t)top;
    default:
        evaluation->failed = true;
        return 0;
    }
}

static uint64_t evaluate(struct evaluation *evaluation, const Dwarf_Op *ops, size_t count)
{
    evaluation->depth = 0;
    for (size_t i = 0; i < count && !evaluation->failed; i++) {
        uint64_t result = result_of(evaluation, &ops[i]);
        evaluation->failed |= evaluation->depth == COUNT_OF(evaluation->stack);
        if (!evaluation->failed)
            evaluation->stack[evaluation->depth++] = result;
    }
    return pop(evaluation);
}

/* What a register holds in the caller. Only the return address counts as lost when it is undefined, since
 * libdw says so too of rbx wherever a function leaves it alone. */
static bool restore(struct evaluation *evaluation, Dwarf_Frame *rules, int number, bool is_return_address,
                    uint64_t *value)
{
    Dwarf_Op room[3], *ops;
    size_t count;
    evaluation->failed = false;
    if (dwarf_frame_register(rules, number, room, &ops, &count) || (!count && ops && is_return_address))
        return false;
    *value = count ? evaluate(evaluation, ops, count) : read_register(evaluation, (uint64_t)number);
    if (count && ops[count - 1].atom != DW_OP_stack_value && ops[count - 1].atom != DW_OP_regx)
        *value = read_memory(evaluation, *value);
    return !evaluation->failed;
}

bool elf_file_unwind(struct elf_file *file, uint64_t address, struct thread_snapshot *thread, struct job *job)
{
    Dwarf_Frame *rules = rules_at(file, address, job);
    Dwarf_Op *ops;
    size_t count;
    bool is_signal;
    if (!rules || dwarf_frame_cfa(rules, &ops, &count))
        return false;
    int return_address = dwarf_frame_info(rules, NULL, NULL, &is_signal);
    struct evaluation evaluation = {thread};
    struct thread_snapshot caller = *thread;
    evaluation.frame_address = evaluate(&evaluation, ops, count);
    if (evaluation.failed || !restore(&evaluation, rules, return_address, true, &caller.pc))
        return false;
    caller.known = 1U << thread->stack_pointer;
    for (int number = 0; number < REGISTER_COUNT; number++)
        caller.known |= (uint32_t)restore(&evaluation, rules, number, false, &caller.registers[number])
                        << number;
    caller.registers[thread->stack_pointer] = evaluation.frame_address;
    caller.is_after_call = !is_signal;
    if (file->machine == EM_AARCH64) /* the top bits may sign the address */
        caller.pc &= (UINT64_C(1) << 48) - 1;
    /* Only a function that was interrupted can be without a frame. Anything else would go round in circles.
     */
    if (!caller.pc ||
        evaluation.frame_address < thread->registers[thread->stack_pointer] + thread->is_after_call)
        return false;
    *thread = caller;
    return true;
}
