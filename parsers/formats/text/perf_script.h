/* What `perf script` prints after a line's prefix, and in the lines under it. */
#ifndef FTRACE_TEXT_PERF_SCRIPT_H
#define FTRACE_TEXT_PERF_SCRIPT_H

#include "parsers/base/arena.h"
#include "parsers/formats/text/body.h"

/* As body_parse, but markers still have the name that perf gives them. */
bool perf_parse_body(struct span text, struct body *parsed);

/* Whether the line is a frame of a call chain beyond doubt, so that it need not be tried as anything else. */
bool perf_is_plain_frame(struct span line);

/* Whether the line is a frame, however it is indented, or the source line of one. */
bool perf_is_chain_line(struct span line);

/* Folds the frames among these lines; NULL if there is none. False if memory ran out. */
bool perf_fold_chain(struct span lines, struct arena *arena, const char **folded);

/* The same for the one frame in the payload of a sample. */
bool perf_fold_address(struct span payload, struct arena *arena, const char **folded);

#endif
