/* What the files of this folder keep of an ELF file. */
#ifndef FTRACE_SYMBOLS_ELFUTILS_OPEN_FILE_H
#define FTRACE_SYMBOLS_ELFUTILS_OPEN_FILE_H

#include "parsers/symbols/elf_file.h"

#include <elfutils/libdw.h>
#include <gelf.h>

struct elf_file {
    Elf *elf;
    int descriptor; /* -1 once it is loaded */
    GElf_Half machine;
    Elf_Scn *all_symbols, *exported_symbols;
    bool has_code, has_debug_frame;

    VEC(GElf_Phdr) code_segments;
    struct symbol_table functions;
    struct arena names; /* those that the file does not hold */

    Dwarf_CFI *eh_frame, *debug_frame;
    Dwarf *dwarf;
    VEC(Dwarf_Frame *) rules; /* NULL where there are none */
    struct map rules_by_address;
};

/* Empty if the file is damaged. */
struct span section_name(const struct elf_file *file, const GElf_Shdr *header);

/* functions.c */
bool load_functions(struct elf_file *file, struct job *job);

#endif
