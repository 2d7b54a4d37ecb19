/* Imports a trace on one thread, and prints the seconds that it took, and those that more threads could not
 * have shared. It is linked with --wrap=pipeline_run, to time the work that they can. */
#include "parsers/import/trace_file.h"
#include "tests/unit/check.h"

#include <fcntl.h>
#include <time.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
bool __real_pipeline_run(struct pipeline pipeline, unsigned threads, struct job *job);
bool __wrap_pipeline_run(struct pipeline pipeline, unsigned threads, struct job *job);

static struct pipeline timed;
static double parallel_seconds;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool prepare(void *context, unsigned slot, size_t step, struct job *job)
{
    double start = seconds_now();
    bool prepared = timed.prepare(context, slot, step, job);
    parallel_seconds += seconds_now() - start;
    return prepared;
}

bool __wrap_pipeline_run(struct pipeline pipeline, unsigned threads, struct job *job)
{
    timed = pipeline;
    pipeline.prepare = prepare;
    return __real_pipeline_run(pipeline, threads, job);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

int main(int count, char **arguments)
{
    CHECK(count == 2);
    struct job job = {0};
    double start = seconds_now();
    struct trace_file *file = trace_file_open(open(arguments[1], O_RDONLY | O_CLOEXEC), "", 1, &job);
    CHECK(file && trace_file_import(file, 1, &job));
    double seconds = seconds_now() - start;
    printf("%f %f\n", seconds, seconds - parallel_seconds);
    trace_file_close(file);
    return 0;
}
