/* Running out of memory, being interrupted and being cut short, at every point of some small perf.data files.
 */
#include "tests/unit/failing_memory.h"
#include "tests/unit/perf_reading.h"

static bool is_same(struct perf_outcome a, struct perf_outcome b)
{
    return a.events == b.events && a.stacks == b.stacks && a.errors == b.errors;
}

static void test_every_allocation_may_fail(struct span bytes, struct perf_outcome whole)
{
    for (long successes = 0;; successes++) {
        struct job job = {0};
        fail_allocation_after(successes);
        struct perf_outcome outcome = read_perf(bytes, &job);
        bool failed = allocation_failed();
        CHECK(job.status == JOB_OK ? is_same(outcome, whole) : failed && job.status == JOB_NO_MEMORY);
        if (!failed) {
            CHECK(successes > 20);
            return;
        }
    }
}

static bool countdown(void *left)
{
    return --*(long *)left < 0;
}

static void test_every_step_may_be_interrupted(struct span bytes)
{
    for (long steps = 0, left = -1; left < 0; steps++) {
        left = steps;
        struct job job = {countdown, &left};
        read_perf(bytes, &job);
        CHECK(job.status == (left < 0 ? JOB_INTERRUPTED : JOB_OK));
    }
}

/* A pipe does not tell its size, so nothing shows a cut between two of its records. */
static void test_cuts(struct span bytes, struct perf_outcome whole, bool is_pipe)
{
    for (size_t size = strlen("PERFILE2"); size < bytes.size; size += 3) {
        struct job job = {0};
        struct perf_outcome outcome = read_perf(span_front(bytes, size), &job);
        CHECK(job.status == JOB_FAILED || (outcome.events <= whole.events && (outcome.errors || is_pipe)));
    }
}

int main(void)
{
    static const char *const samples[] = {"file", "pipe-big-endian", "file-compressed"};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        char path[100], room[8192];
        snprintf(path, sizeof path, "tests/fuzz/corpus/perf/%s.data", samples[i]);
        FILE *file = fopen(path, "rb");
        CHECK(file);
        struct span bytes = {room, fread(room, 1, sizeof room, file)};
        CHECK(feof(file) && fclose(file) == 0);
        struct job job = {0};
        struct perf_outcome whole = read_perf(bytes, &job);
        CHECK(job.status == JOB_OK && whole.events && whole.stacks && !whole.errors);
        test_every_allocation_may_fail(bytes, whole);
        test_every_step_may_be_interrupted(bytes);
        test_cuts(bytes, whole, *samples[i] == 'p');
    }
    return 0;
}
