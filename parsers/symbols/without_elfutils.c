/* With these no ELF file opens, and names stay mangled. */
#include "parsers/symbols/elf_file.h"

#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */

const bool has_elfutils = false;

struct elf_file *elf_file_open(int descriptor, struct elf_facts *facts, struct job *job)
{
    if (descriptor >= 0)
        close(descriptor);
    return NULL;
}

void elf_file_close(struct elf_file *file)
{
}

uint32_t elf_file_crc(const struct elf_file *file, struct job *job)
{
    return 0;
}

bool elf_file_load(struct elf_file *file, bool for_unwinding, struct job *job)
{
    return true;
}

bool elf_file_address(const struct elf_file *file, struct code_place place, uint64_t *address)
{
    return false;
}

struct span elf_file_function(const struct elf_file *file, uint64_t address)
{
    return SPAN("");
}

bool elf_file_unwind(struct elf_file *file, uint64_t address, struct thread_snapshot *thread, struct job *job)
{
    return false;
}

bool append_demangled(struct buffer *out, const char *name)
{
    return false;
}

/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
