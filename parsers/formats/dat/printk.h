/* trace_printk, whose records hold the arguments of a format in binary. */
#ifndef FTRACE_DAT_PRINTK_H
#define FTRACE_DAT_PRINTK_H

#include "parsers/formats/dat/names.h"

/* Where the format and the arguments stop agreeing, the rest of the format is appended as it is. */
void printk_append(struct buffer *out, struct span format, struct cursor arguments, uint8_t long_size,
                   const struct name_table *kallsyms);

#endif
