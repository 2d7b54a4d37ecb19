#include "parsers/base/pipeline.h"

#include "parsers/base/deadline.h"
#include "parsers/base/platform.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum {
    STEPS_BEFORE_THREADS = 4, /* a small job is done before a thread would have started */
    YIELDS_BEFORE_SLEEP = 400,
    NAP_NS = 20 * 1000 * 1000,
};

struct run {
    struct pipeline pipeline;
    size_t next_step; /* only for the thread that set `claiming` */
    atomic_size_t turn;
    atomic_bool claiming, stopped;
    atomic_uint sleepers;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct job failure; /* of the step that stopped the run */
};

/* A step that has been prepared, or has failed to be, and awaits its turn. */
struct held_step {
    size_t step;
    unsigned slot;
    bool prepared;
    struct job job;
};

struct worker {
    struct run *run;
    pthread_t thread;
    unsigned number, held_count;
    struct held_step held[PIPELINE_SLOTS_PER_THREAD]; /* oldest first */
};

static void wake_sleepers(struct run *run)
{
    if (!run->sleepers)
        return;
    pthread_mutex_lock(&run->lock);
    pthread_cond_broadcast(&run->changed);
    pthread_mutex_unlock(&run->lock);
}

static bool can_commit(const struct worker *worker)
{
    return worker->held_count && worker->run->turn == worker->held[0].step;
}

static bool can_claim(const struct worker *worker)
{
    return worker->held_count < PIPELINE_SLOTS_PER_THREAD && !worker->run->claiming;
}

static bool must_wait(const struct worker *worker)
{
    return !can_commit(worker) && !can_claim(worker) && !worker->run->stopped;
}

static void nap(const struct worker *worker)
{
    struct run *run = worker->run;
    struct timespec until = deadline_after(NAP_NS);
    pthread_mutex_lock(&run->lock);
    run->sleepers++;
    if (must_wait(worker))
        pthread_cond_timedwait(&run->changed, &run->lock, &until);
    run->sleepers--;
    pthread_mutex_unlock(&run->lock);
}

static void stop(struct run *run, const struct job *job)
{
    if (!atomic_exchange(&run->stopped, true))
        run->failure = *job;
    wake_sleepers(run);
}

/* Work usually comes within microseconds, sooner than a sleeping thread could wake. */
static void wait_for_work(const struct worker *worker, struct job *job)
{
    for (unsigned tries = 0; must_wait(worker); tries++) {
        if (tries < YIELDS_BEFORE_SLEEP) {
            sched_yield();
            continue;
        }
        nap(worker);
        if (!job_continues(job))
            stop(worker->run, job);
    }
}

/* The first, whose memory is likeliest to be in the processor's cache. */
static unsigned free_slot(const struct worker *worker)
{
    unsigned first = worker->number * PIPELINE_SLOTS_PER_THREAD, taken = 0;
    for (unsigned i = 0; i < worker->held_count; i++)
        taken |= 1U << (worker->held[i].slot - first);
    return first + (unsigned)__builtin_ctz(~taken);
}

/* The caller has set `claiming`. */
static void prepare_next(struct worker *worker, struct job *job)
{
    struct run *run = worker->run;
    const struct pipeline *pipeline = &run->pipeline;
    struct held_step *held = &worker->held[worker->held_count];
    unsigned slot = free_slot(worker);
    *held = (struct held_step){.step = run->next_step++, .slot = slot, .job = *job};
    bool claimed = !pipeline->claim || pipeline->claim(pipeline->context, slot, &held->job);
    run->claiming = false;
    wake_sleepers(run);
    held->prepared = claimed && job_continues(&held->job) &&
                     pipeline->prepare(pipeline->context, slot, held->step, &held->job);
    worker->held_count++;
    if (held->job.status == JOB_INTERRUPTED) {
        *job = held->job;
        stop(run, job);
    }
}

/* A step that failed has still waited for its turn, so that the failure reported is the earliest. */
static void commit_oldest(struct worker *worker, struct job *job)
{
    struct run *run = worker->run;
    const struct held_step *held = &worker->held[0];
    bool last = false;
    if (!held->prepared)
        *job = held->job;
    if (!held->prepared || !run->pipeline.commit(run->pipeline.context, held->slot, &last, job) || last) {
        stop(run, job);
        return;
    }
    run->turn = held->step + 1;
    wake_sleepers(run);
    memmove(worker->held, worker->held + 1, --worker->held_count * sizeof *worker->held);
}

/* A thread whose turn has not come prepares another step rather than wait. */
static void take_step(struct worker *worker, struct job *job)
{
    if (can_commit(worker))
        commit_oldest(worker, job);
    else if (can_claim(worker) && !atomic_exchange(&worker->run->claiming, true))
        prepare_next(worker, job);
    else
        wait_for_work(worker, job);
}

static bool run_has_stopped(void *run)
{
    return ((struct run *)run)->stopped;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct job job = {.interrupted = run_has_stopped, .host = worker->run};
    while (!worker->run->stopped)
        take_step(worker, &job);
    return NULL;
}

static unsigned usable_threads(unsigned wanted)
{
    if (!wanted)
        wanted = platform_cores();
    return wanted < PIPELINE_MAX_THREADS ? wanted : PIPELINE_MAX_THREADS;
}

/* Returns how many started. */
static unsigned start_workers(struct run *run, struct worker *workers, unsigned wanted)
{
    unsigned count = 0;
    for (; count < wanted; count++) {
        workers[count] = (struct worker){.run = run, .number = count + 1};
        if (!platform_start_thread(&workers[count].thread, work, &workers[count]))
            break;
    }
    return count;
}

bool pipeline_run(struct pipeline pipeline, unsigned threads, struct job *job)
{
    struct run run = {
        .pipeline = pipeline, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    struct worker workers[PIPELINE_MAX_THREADS];
    unsigned started = 0;
    struct worker caller = {.run = &run};
    while (!run.stopped && run.turn < STEPS_BEFORE_THREADS)
        take_step(&caller, job);
    if (!run.stopped)
        started = start_workers(&run, workers, usable_threads(threads) - 1);
    while (!run.stopped)
        take_step(&caller, job);
    for (unsigned i = 0; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_cond_destroy(&run.changed);
    pthread_mutex_destroy(&run.lock);

    /* A host that asked to stop is told so, even if the last step finished first. */
    if (job->status != JOB_INTERRUPTED) {
        run.failure.interrupted = job->interrupted;
        run.failure.host = job->host;
        run.failure.done = job->done;
        run.failure.total = job->total;
        *job = run.failure;
    }
    return job->status == JOB_OK;
}
