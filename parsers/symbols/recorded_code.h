/* What a trace says of the code that ran: its files, its kernel and its machine. A zeroed one is empty. */
#ifndef FTRACE_SYMBOLS_RECORDED_CODE_H
#define FTRACE_SYMBOLS_RECORDED_CODE_H

#include "parsers/base/map.h"
#include "parsers/base/strings.h"
#include "parsers/symbols/symbol_table.h"

#include <time.h>

#define KERNEL_FILE "[kernel.kallsyms]"

/* perf keeps no more of a build id than this. */
enum { BUILD_ID_SIZE = 20 };

/* A position in `files` plus one; 0 for none. */
typedef uint32_t code_file_id;

/* What the offsets of a file's frames count from. */
enum offset_base {
    FROM_FILE_START,
    FROM_MAPPING_START, /* where simpleperf does not tell more */
    FROM_ADDRESS_ZERO,  /* of the program as it was linked, or of memory that no file backs */
};

/* A program, a library, a kernel module, or memory into which a process wrote code. */
struct code_file {
    struct span path, build_id; /* either may be empty */
    int32_t jit_pid;            /* of that process, or 0 */
    enum offset_base base;
    bool is_function;  /* a BPF program or a trampoline, whose path is its name */
    bool is_ambiguous; /* several files had this path, as in containers */

    struct symbol_table listed; /* the functions that the trace itself lists */
    uint64_t listed_shift;      /* from an offset to its address there */

    /* What naming its frames came to. */
    bool has_frames;
    struct span named_from; /* a path */
    const char *problem;
};

/* A frame before it is named. */
struct code_place {
    code_file_id file;
    uint64_t offset;
    uint64_t mapping_offset, mapping_size; /* of the part of the file that was mapped; 0 if unknown */
};

struct recorded_kernel {
    struct span release, build_id;
    struct span anchor; /* a symbol, usually _text */
    uint64_t anchor_address;
    uint64_t size;              /* from the anchor to _etext or _edata; 0 if unknown */
    struct kernel_names *names; /* set only if its symbols have to come from outside the trace */
    bool is_printed;            /* events' payloads and fields have its names too */
    bool needs_names;           /* it has frames, and the trace lists none of its functions */
};

struct recorded_code {
    VEC(struct code_file) files;
    struct strings texts;
    struct map ids;
    struct recorded_kernel kernel;
    struct span host;
    time_t written;    /* when the trace was; 0 if unknown */
    bool has_programs; /* whose functions only their own files can name */
    bool needs_unwinding;
    const struct symbol_sources *sources; /* what else may name it */
};

/* Adds the file unless it is there. 0 if memory ran out. */
code_file_id code_file_get(struct recorded_code *code, struct span path, struct span build_id,
                           int32_t jit_pid);

/* A copy that lasts as long as `code`, with a final NUL. Its `at` is NULL if memory ran out. */
struct span recorded_code_keep(struct recorded_code *code, struct span bytes);

size_t recorded_code_bytes(const struct recorded_code *code);
void recorded_code_free(struct recorded_code *code);

#endif
