/* The `ps` listings that systrace saves beside a trace. */
#ifndef FTRACE_IMPORT_PROCESS_DUMP_H
#define FTRACE_IMPORT_PROCESS_DUMP_H

#include "parsers/model/trace.h"

/* Names processes and threads. The dump is taken after the trace, so it describes each number's last holder.
 */
void process_dump_apply(struct trace *trace, struct span dump);

#endif
