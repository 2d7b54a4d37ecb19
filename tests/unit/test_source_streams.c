/* Pipes, files without a size, the temporary file, threads and interruptions. */
#include "parsers/input/file.h"
#include "tests/unit/source_samples.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/socket.h>

static struct span trace;

static bool after_countdown(void *checks_left)
{
    return --*(int *)checks_left < 0;
}

static bool reads(struct source *source, uint64_t offset, struct span expected)
{
    struct job job = {0};
    size_t got;
    char *into = malloc(expected.size);
    bool same = source_read(source, offset, into, expected.size, &got, &job) &&
                span_equals((struct span){into, got}, expected);
    free(into);
    return same;
}

static struct source *opened(int descriptor)
{
    struct job job = {0};
    struct source *source = source_open(descriptor, "", is_binary_trace, &job);
    CHECK(source);
    return source;
}

static void test_an_open_pipe(void)
{
    int ends[2], checks = 3;
    CHECK(pipe(ends) == 0);
    write_all(ends[1], SPAN(EVENT "\n"));
    struct source *source = opened(ends[0]);
    CHECK(source_may_block(source) && reads(source, 0, SPAN(EVENT "\n")));

    struct job job = {.interrupted = after_countdown, .host = &checks};
    uint64_t size;
    CHECK(!source_size(source, &size, &job) && job.status == JOB_INTERRUPTED);
    write_all(ends[1], SPAN("more"));
    close(ends[1]);
    job = (struct job){0};
    CHECK(source_size(source, &size, &job) && size == SPAN(EVENT "\nmore").size);
    CHECK(reads(source, 0, SPAN(EVENT "\nmore")) && source_intact(source, &job));
    source_close(source);
}

static bool arrives(struct source *source, uint64_t offset, struct span expected, bool expected_end)
{
    struct job job = {0};
    char into[1000];
    size_t got;
    bool ended;
    return source_read_arrived(source, offset, into, sizeof into, &got, &ended, &job) &&
           span_equals((struct span){into, got}, expected) && ended == expected_end;
}

static void test_reading_what_has_arrived(struct span (*wrap)(struct span))
{
    int ends[2];
    struct span line = SPAN(EVENT "\n");
    CHECK(pipe(ends) == 0);
    write_all(ends[1], wrap(line));
    struct source *source = opened(ends[0]);
    CHECK(!source_is_endless(source));
    CHECK(arrives(source, 0, line, false) && arrives(source, line.size, SPAN(""), false));
    write_all(ends[1], wrap(SPAN("more")));
    CHECK(arrives(source, line.size, SPAN("more"), false));
    close(ends[1]);
    CHECK(arrives(source, line.size + 1, SPAN("ore"), true));
    source_close(source);
}

static struct span as_it_is(struct span text)
{
    return text;
}

static bool connect_late(void *path)
{
    static int checks;
    if (++checks == 3) {
        int writer = open(path, O_WRONLY);
        write_all(writer, SPAN(SHORT_TRACE));
        close(writer);
    }
    return false;
}

static void test_a_fifo_waits_for_its_writer(void)
{
    char path[] = "/tmp/ftrace-fifo-XXXXXX";
    CHECK(close(mkstemp(path)) == 0 && unlink(path) == 0 && mkfifo(path, 0600) == 0);
    int checks = 3;
    struct job job = {.interrupted = after_countdown, .host = &checks};
    CHECK(!source_open(file_open(path, NULL, &job), "", is_binary_trace, &job) &&
          job.status == JOB_INTERRUPTED);
    job = (struct job){.interrupted = connect_late, .host = path};
    struct source *source = source_open(file_open(path, NULL, &job), "", is_binary_trace, &job);
    CHECK(unlink(path) == 0 && source && reads(source, 0, SPAN(SHORT_TRACE)));
    source_close(source);
}

static void test_trace_pipe(void)
{
    char folder[] = "/tmp/ftrace-pipe-XXXXXX";
    CHECK(mkdtemp(folder));
    const char *path = JOIN(span_of(folder), SPAN("/trace_pipe\0")).at;
    CHECK(mkfifo(path, 0600) == 0);
    struct job job = {0};
    struct source *source = opened(file_open(path, NULL, &job));
    CHECK(source_is_endless(source) && arrives(source, 0, SPAN(""), false));
    int writer = open(path, O_WRONLY);
    write_all(writer, SPAN(EVENT "\n"));
    CHECK(arrives(source, 0, SPAN(EVENT "\n"), false));
    uint64_t size;
    CHECK(!source_size(source, &size, &job) && failed_with(&job, "timeout 5 cat"));
    source_close(source);
    CHECK(close(writer) == 0 && unlink(path) == 0);

    source = opened(open(path, O_RDWR | O_CREAT, 0600));
    CHECK(!source_is_endless(source) && unlink(path) == 0 && rmdir(folder) == 0);
    source_close(source);
}

/* A socket that keeps the writer's boundaries hands over a byte at a time. */
static void test_standard_input_in_single_bytes(struct span bytes, const char *wrappers)
{
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends) == 0 &&
          dup2(ends[0], STDIN_FILENO) == 0);
    for (size_t i = 0; i < bytes.size; i++)
        write_all(ends[1], (struct span){bytes.at + i, 1});
    close(ends[0]);
    close(ends[1]);
    struct job job = {0};
    CHECK(is_whole(drain(file_open("/dev/stdin", NULL, &job), &SOURCE_LIMITS), wrappers, SPAN(SHORT_TRACE)));
}

static void test_files_without_a_size(void)
{
    struct source *source = opened(open("/proc/self/status", O_RDONLY));
    CHECK(source_is_snapshot(source) && reads(source, 0, SPAN("Name:")));
    source_close(source);
    source = opened(file_of(SPAN("")));
    CHECK(!source_is_snapshot(source));
    source_close(source);
    struct job job = drain(open("/dev/zero", O_RDONLY), &SOURCE_LIMITS).job;
    CHECK(failed_with(&job, "holds no trace"));
}

static void test_interruption_at_every_turn(void)
{
    struct source *source = opened(file_of(as_zstd(as_gzip(as_json(trace)))));
    int interruptions = 0;
    for (uint64_t size;; interruptions++) {
        int checks = 2 + interruptions % 5;
        struct job job = {.interrupted = after_countdown, .host = &checks};
        if (source_size(source, &size, &job))
            break;
        CHECK(job.status == JOB_INTERRUPTED);
    }
    CHECK(interruptions > 3 && reads(source, 0, trace) && !source_may_block(source));
    source_close(source);
}

static void *read_some_stripes(void *source)
{
    static atomic_size_t next;
    enum { STRIPE = 30011 };
    /* As the text format does, it looks at a stripe's end first. */
    for (size_t at; (at = atomic_fetch_add(&next, STRIPE)) + STRIPE <= trace.size;) {
        CHECK(reads(source, at + STRIPE - 100, (struct span){trace.at + at + STRIPE - 100, 100}));
        CHECK(reads(source, at, (struct span){trace.at + at, STRIPE}));
    }
    return NULL;
}

static void test_threads(void)
{
    struct source *source = opened(file_of(as_gzip(trace)));
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, read_some_stripes, source) == 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    source_close(source);
}

static void test_files_that_change(void)
{
    int descriptor = file_of(SPAN(SHORT_TRACE));
    struct source *source = opened(descriptor);
    struct job job = {0};
    CHECK(source_intact(source, &job) && !source_ending(source).growing);
    CHECK(lseek(descriptor, 0, SEEK_END) > 0);
    write_all(descriptor, SPAN("more"));
    char into[200];
    size_t got;
    CHECK(source_read(source, 0, into, sizeof into, &got, &job) && got == SPAN(SHORT_TRACE).size);
    CHECK(source_read(source, UINT64_MAX - 1, into, sizeof into, &got, &job) && got == 0);
    CHECK(source_intact(source, &job) && source_ending(source).growing);
    CHECK(pwrite(descriptor, "!", 1, 20) == 1 && !source_intact(source, &job));
    job = (struct job){0};
    CHECK(ftruncate(descriptor, 3) == 0 && !source_intact(source, &job));
    source_close(source);
}

static void test_no_room_for_the_temporary_file(void)
{
    int descriptor = file_of(as_gzip(trace));
    struct rlimit before, small;
    CHECK(getrlimit(RLIMIT_FSIZE, &before) == 0);
    small = (struct rlimit){1 << 19, before.rlim_max};
    CHECK(setrlimit(RLIMIT_FSIZE, &small) == 0);
    struct job job = drain(descriptor, &SOURCE_LIMITS).job;
    CHECK(setrlimit(RLIMIT_FSIZE, &before) == 0 && failed_with(&job, "limit on file size"));

    CHECK(setenv("TMPDIR", "/dev/null/nowhere", 1) == 0);
    CHECK(is_refused(as_gzip(trace), "TMPDIR"));
    CHECK(gives(JOIN(SPAN("\xEF\xBB\xBFTRACE:\n"), trace), "", JOIN(SPAN("TRACE:\n"), trace)));
}

int main(void)
{
    trace = long_trace(30000);
    test_an_open_pipe();
    test_reading_what_has_arrived(as_it_is);
    test_reading_what_has_arrived(as_gzip);
    test_reading_what_has_arrived(as_zstd);
    test_a_fifo_waits_for_its_writer();
    test_trace_pipe();
    test_standard_input_in_single_bytes(SPAN("\xEF\xBB\xBF" SHORT_TRACE), "");
    test_standard_input_in_single_bytes(as_zstd(SPAN(SHORT_TRACE)), "zstd");
    test_standard_input_in_single_bytes(as_gzip(as_json(SPAN(SHORT_TRACE))), "gzip, json");
    test_standard_input_in_single_bytes(as_utf16(SPAN(SHORT_TRACE), true), "utf-16");
    test_standard_input_in_single_bytes(with_feeds_as(as_atrace(SPAN(SHORT_TRACE)), SPAN("\r\r\n")),
                                        "atrace, zlib");
    test_files_without_a_size();
    test_interruption_at_every_turn();
    test_threads();
    test_files_that_change();
    test_no_room_for_the_temporary_file();
    arena_free(&samples);
}
