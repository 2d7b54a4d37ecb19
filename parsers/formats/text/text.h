/* Traces printed as text. */
#ifndef FTRACE_TEXT_TEXT_H
#define FTRACE_TEXT_TEXT_H

#include "parsers/events/decoder.h"
#include "parsers/events/reader.h"
#include "parsers/input/source.h"

/* `source` and `decoder` must outlive the reader. Text that holds no trace fails while it is read. */
struct reader *text_reader_open(struct source *source, const struct decoder *decoder, struct job *job);

#endif
