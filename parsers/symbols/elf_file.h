/* All that needs elfutils and libiberty. The folder elfutils/ has it, and without_elfutils.c stands in for
 * that where they are not to be had. */
#ifndef FTRACE_SYMBOLS_ELF_FILE_H
#define FTRACE_SYMBOLS_ELF_FILE_H

#include "parsers/base/buffer.h"
#include "parsers/symbols/recorded_code.h"

extern const bool has_elfutils;

struct elf_file;

/* The texts last as long as the file, and may be empty. */
struct elf_facts {
    struct span build_id;
    struct span debug_link; /* the name of its separate debug file */
    uint32_t debug_link_crc;
    bool has_code;        /* a debug file has none */
    bool has_all_symbols; /* and not only those that it exports */
};

/* Takes over the descriptor, which may be -1. NULL if that is no ELF program or library, or the job failed.
 */
struct elf_file *elf_file_open(int descriptor, struct elf_facts *facts, struct job *job);
void elf_file_close(struct elf_file *file);

/* The checksum by which a debug link knows the file. */
uint32_t elf_file_crc(const struct elf_file *file, struct job *job);

/* Reads what the functions below need, and gives up the descriptor. What is damaged is left out. */
bool elf_file_load(struct elf_file *file, bool for_unwinding, struct job *job);

/* Where a place lies in the program as it was linked. False if it is not in its code. */
bool elf_file_address(const struct elf_file *file, struct code_place place, uint64_t *address);

/* Empty if no function is there. */
struct span elf_file_function(const struct elf_file *file, uint64_t address);

enum { REGISTER_COUNT = 32 };

/* A thread's registers, and the top of its stack. */
struct thread_snapshot {
    uint64_t registers[REGISTER_COUNT]; /* by DWARF's numbers */
    uint32_t known;                     /* a bit for each of them */
    unsigned stack_pointer;             /* its number */
    uint64_t pc;
    bool is_after_call; /* so `pc` may lie past the end of the function */
    size_t word_size;
    uint64_t stack_address;
    struct span stack;
    bool big_endian;
};

/* Turns the snapshot of a thread at `address` into that of its caller. False if the file does not tell. */
bool elf_file_unwind(struct elf_file *file, uint64_t address, struct thread_snapshot *thread,
                     struct job *job);

/* Appends a C++ or Rust name without its parameters. False if it is not mangled. */
bool append_demangled(struct buffer *out, const char *name);

#endif
