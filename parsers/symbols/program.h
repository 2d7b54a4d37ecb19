/* Finds the files on this machine that describe one file of a recording. A zeroed one has none. */
#ifndef FTRACE_SYMBOLS_PROGRAM_H
#define FTRACE_SYMBOLS_PROGRAM_H

#include "parsers/symbols/elf_file.h"
#include "parsers/symbols/sources.h"

struct program {
    bool was_sought;
    struct elf_file *code;  /* the program itself */
    struct elf_file *debug; /* another file, with the symbols that were stripped from it */
    struct buffer jit_map;  /* the text of perf-PID.map */
    struct symbol_table jit_functions;
};

/* It notes in the code file what it found, or why it found nothing. False only if the job failed. */
bool program_find(struct program *program, struct recorded_code *code, struct code_file *file,
                  const struct symbol_sources *sources, struct job *job);
void program_free(struct program *program);

#endif
