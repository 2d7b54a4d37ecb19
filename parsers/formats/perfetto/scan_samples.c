/* What a profiler's samples count, and how much of it each stands for. */
#include "parsers/formats/perfetto/messages.h"
#include "parsers/formats/perfetto/scan.h"

#include <inttypes.h>

/* What is counted between samples, under the name that perf gives it. */
bool scan_timebase(struct scan *scan, struct sequence *sequence, struct span bytes)
{
    enum { PERIOD = 1, FREQUENCY, TRACEPOINT, COUNTER, RAW_EVENT, NAME = 10, TRACEPOINT_NAME = 1 };
    enum { CPU_CLOCK = 1, TASK_CLOCK = 3 };
    /* clang-format off */
    static const char *const counters[] = {
        [CPU_CLOCK] = "cpu-clock", "page-faults", "task-clock", "context-switches", "cpu-migrations",
        "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "cycles", "instructions",
        "cache-references", "cache-misses", "branches", "branch-misses", "bus-cycles", "stalled-cycles-frontend",
        "stalled-cycles-backend", "ref-cycles", "dummy",
    };
    /* clang-format on */
    struct message timebase, tracepoint;
    message_read(&timebase, bytes);
    message_read(&tracepoint, message_bytes(&timebase, TRACEPOINT));
    uint64_t counter = message_number(&timebase, COUNTER), frequency = message_number(&timebase, FREQUENCY);
    if (!counter && !message_has_bytes(&timebase, TRACEPOINT) && !message_has_bytes(&timebase, RAW_EVENT))
        counter = CPU_CLOCK;
    struct span name = message_bytes(&timebase, NAME);
    if (!name.size)
        name = counter && counter < COUNT_OF(counters) ? span_of(counters[counter])
                                                       : message_bytes(&tracepoint, TRACEPOINT_NAME);
    /* For its timers the kernel turns a frequency into a fixed period. */
    sequence->sample_period = frequency && (counter == CPU_CLOCK || counter == TASK_CLOCK)
                                  ? (int64_t)(NS_PER_SECOND / frequency)
                                  : (int64_t)message_number(&timebase, PERIOD);
    return interned_keep(&scan->file->interned, name, &sequence->sample_name);
}

bool scan_sample(struct scan *scan, const struct outline *outline, const struct sequence *sequence,
                 const struct packet *packet, struct clock_time time)
{
    struct message sample;
    message_read(&sample, packet->payload);
    uint64_t cpu = message_number(&sample, PERF_CPU);
    if (message_has_bytes(&sample, PERF_NO_SAMPLE) || message_has_number(&sample, PERF_NO_SAMPLE))
        return true;
    if (cpu >= CPU_LIMIT)
        return scan_report(scan, PROBLEM_LIMIT_EXCEEDED, "a CPU's number is above %d", CPU_LIMIT - 1);
    struct stream *stream = scan_stream(scan, sequence, (uint16_t)cpu);
    if (stream && message_has_number(&sample, PERF_LOST)) {
        stream->sample_losses++;
        return scan_report(scan, PROBLEM_LOST_EVENTS, "CPU %" PRIu64 " lost %" PRIu64 " profile samples", cpu,
                           message_number(&sample, PERF_LOST));
    }
    struct note *note = stream ? scan_add_note(scan, outline, sequence, packet, time) : NULL;
    if (!note)
        return false;
    note->sample.name = sequence->sample_name;
    note->sample.period = sequence->sample_period;
    note->sample.total = message_number(&sample, PERF_TOTAL);
    note->sample.losses = sequence->losses + stream->sample_losses;
    note->sample.cpu = (uint16_t)cpu;
    return true;
}

static uint64_t stream_of(const struct note *note)
{
    return (uint64_t)note->sequence * CPU_LIMIT + note->sample.cpu;
}

static int compare_samples(const void *first, const void *second, void *context)
{
    const struct note *a = *(struct note *const *)first, *b = *(struct note *const *)second;
    (void)context;
    if (stream_of(a) != stream_of(b))
        return stream_of(a) < stream_of(b) ? -1 : 1;
    return a->ts != b->ts ? (a->ts > b->ts) - (a->ts < b->ts) : (a > b) - (a < b);
}

/* Without a fixed period, a sample stands for what was counted since its CPU's last, unless samples between
 * them were lost. The file has them in another order, since those that need unwinding are written late. */
bool scan_settle_periods(struct perfetto_file *file)
{
    VEC(struct note *) samples = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < file->notes.count; i++) {
        struct note *note = &file->notes.items[i];
        ok = note->kind != PAYLOAD_SAMPLE || note->sample.period || VEC_PUSH(&samples, note);
    }
    if (samples.count)
        platform_sort(samples.items, samples.count, sizeof(struct note *), compare_samples, NULL);
    for (size_t i = 0; i < samples.count; i++) {
        struct note *note = samples.items[i];
        const struct note *last =
            i && stream_of(samples.items[i - 1]) == stream_of(note) ? samples.items[i - 1] : NULL;
        uint64_t before = last ? last->sample.total : 0;
        bool follows_on =
            last ? before && last->sample.losses == note->sample.losses
                 : !note->sample.losses && !lost_its_start(file, &file->sequences.items[note->sequence]);
        if (follows_on && note->sample.total > before)
            note->sample.period = (int64_t)(note->sample.total - before);
    }
    VEC_FREE(&samples);
    return ok;
}
