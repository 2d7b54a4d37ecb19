/* Any perf.data is imported without harm, and its events can be read again. */
#include "tests/unit/perf_reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = {(const char *)data, size};
    if (span_starts_with(input, SPAN("PERFILE2")) || span_starts_with(input, SPAN("2ELIFREP")))
        read_perf(input, &(struct job){0});
    return 0;
}
