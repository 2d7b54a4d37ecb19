/* Running out of memory, being interrupted and being cut short, at every point of some small files. */
#include "tests/unit/dat_reading.h"
#include "tests/unit/failing_memory.h"

static const char *const samples[] = {"v6.dat", "v6-big-32.dat", "v7.dat", "v7-zlib-big.dat",
                                      "v7-zstd-32.dat"};

static struct span load_sample(const char *name, char *room, size_t size)
{
    char path[100];
    snprintf(path, sizeof path, "tests/fuzz/corpus/dat/%s", name);
    FILE *file = fopen(path, "rb");
    CHECK(file);
    struct span bytes = {room, fread(room, 1, size, file)};
    CHECK(feof(file) && fclose(file) == 0);
    return bytes;
}

static void test_every_allocation_may_fail(struct span bytes, struct reading whole)
{
    for (long successes = 0;; successes++) {
        struct job job = {0};
        struct reading reading = {0};
        fail_allocation_after(successes);
        read_dat(bytes, &reading, &job);
        if (!allocation_failed()) {
            CHECK(successes > 20 && job.status == JOB_OK && reading.digest == whole.digest);
            return;
        }
        CHECK(job.status == JOB_NO_MEMORY);
    }
}

static bool countdown(void *left)
{
    return --*(long *)left < 0;
}

static void test_every_step_may_be_interrupted(struct span bytes, struct reading whole)
{
    for (long steps = 0;; steps++) {
        long left = steps;
        struct job job = {countdown, &left};
        struct reading reading = {0};
        read_dat(bytes, &reading, &job);
        if (left >= 0) {
            CHECK(steps > 5 && job.status == JOB_OK && reading.digest == whole.digest);
            return;
        }
        CHECK(job.status == JOB_INTERRUPTED);
    }
}

static void test_no_cut_loses_events_unnoticed(struct span bytes, struct reading whole)
{
    size_t partly_read = 0, events = 0;
    for (size_t size = 0; size < bytes.size; size++) {
        struct job job = {0};
        struct reading reading = {0};
        read_dat((struct span){bytes.at, size}, &reading, &job);
        CHECK(job.status == JOB_FAILED || reading.errors || reading.digest == whole.digest);
        CHECK(reading.events >= events && reading.events <= whole.events);
        events = reading.events;
        partly_read += events && events < whole.events;
    }
    /* Only plain version 7 cannot be read without the list of CPUs at its end. */
    CHECK(partly_read || span_find(bytes, SPAN("none\0")));
}

int main(void)
{
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        char room[8192];
        struct span bytes = load_sample(samples[i], room, sizeof room);
        struct job job = {0};
        struct reading whole = {0};
        read_dat(bytes, &whole, &job);
        CHECK(job.status == JOB_OK && whole.events && !whole.errors);
        test_every_allocation_may_fail(bytes, whole);
        test_every_step_may_be_interrupted(bytes, whole);
        test_no_cut_loses_events_unnoticed(bytes, whole);
    }
    return 0;
}
