#include "parsers/formats/registry.h"

enum recognition is_binary_trace(struct span head, bool ended)
{
    (void)ended;
    return span_starts_with(head, SPAN("\027\010Dtracing")) ? RECOGNISED : NOT_RECOGNISED;
}
