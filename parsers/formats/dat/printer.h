/* Prints records by their `print fmt`. This is the only use of libtraceevent. */
#ifndef FTRACE_DAT_PRINTER_H
#define FTRACE_DAT_PRINTER_H

#include "parsers/formats/dat/file.h"

/* Fails in a build without the library. */
struct printer *printer_create(struct dat_file *file, struct job *job);
void printer_free(struct printer *printer);

/* False, without failing the job or appending anything, if the format or the record is not safe to print. */
bool printer_print(struct printer *printer, struct format *format, struct span record, struct buffer *out,
                   struct job *job);

#endif
