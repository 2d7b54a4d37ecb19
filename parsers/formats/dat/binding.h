/* Brings a record's members to the fields that its family declares. */
#ifndef FTRACE_DAT_BINDING_H
#define FTRACE_DAT_BINDING_H

#include "parsers/formats/dat/file.h"

/* Sets the name of an event whose payload is a record of `format`, and with `decode` its type and fields.
 * Text that is not in the record is put in `scratch`, or lasts as long as the file. */
bool binding_apply(struct dat_file *file, struct format *format, struct event *event, bool decode,
                   struct arena *scratch, struct job *job);

#endif
