#include "ext/functions.h"
#include "ext/functions/call.h"
#include "ext/functions/quantile.h"

#define SIGN_BIT (UINT64_C(1) << 63)

/* Values are kept as unsigned keys in the same order: of integers until the first REAL, then of doubles. */
struct percentile {
    VEC(uint64_t) keys;
    bool real;
    double p;
};

static uint64_t key_of_integer(int64_t value)
{
    return (uint64_t)value ^ SIGN_BIT;
}

static int64_t integer_of_key(uint64_t key)
{
    return (int64_t)(key ^ SIGN_BIT);
}

static uint64_t key_of_real(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

static double real_of_key(uint64_t key)
{
    uint64_t bits = key & SIGN_BIT ? key ^ SIGN_BIT : ~key;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static bool add_value(struct call call, sqlite3_value *x, double p)
{
    struct percentile *state = sqlite3_aggregate_context(call.context, sizeof *state);
    if (!state)
        return call_out_of_memory(call);
    if (state->keys.count && p != state->p)
        return call_refuse(call, "p", "must be the same for every row of a group");
    state->p = p;

    if (!state->real && sqlite3_value_type(x) == SQLITE_FLOAT) {
        state->real = true;
        for (size_t i = 0; i < state->keys.count; i++)
            state->keys.items[i] = key_of_real((double)integer_of_key(state->keys.items[i]));
    }
    uint64_t key =
        state->real ? key_of_real(sqlite3_value_double(x)) : key_of_integer(sqlite3_value_int64(x));
    return VEC_PUSH(&state->keys, key) || call_out_of_memory(call);
}

static void percentile_step(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct call call = {context, &percentile_function};
    (void)count;
    if (is_sql_null(values[1]) || !call_check_number(call, "p", values[1]))
        return;
    double p = sqlite3_value_double(values[1]);
    if (p < 0 || p > 100)
        call_refuse(call, "p", "must be from 0 to 100");
    else if (!is_sql_null(values[0]) && call_check_number(call, "x", values[0]))
        add_value(call, values[0], p);
}

/* The key that sorting would put at `rank`. Reorders the keys.
 * Each round settles eight more bits of the answer, so no input takes more than nine. */
static uint64_t select_key(uint64_t *keys, size_t count, size_t rank, struct job *job)
{
    for (;;) {
        uint64_t least = UINT64_MAX, greatest = 0;
        for (size_t i = 0; i < count; i++) {
            least = keys[i] < least ? keys[i] : least;
            greatest = keys[i] > greatest ? keys[i] : greatest;
        }
        if (rank == 0 || least == greatest || !job_continues(job))
            return least;
        int bits = 64 - __builtin_clzll(greatest - least), shift = bits > 8 ? bits - 8 : 0;

        uint32_t sizes[256] = {0};
        for (size_t i = 0; i < count; i++)
            sizes[(keys[i] - least) >> shift]++;
        size_t bucket = 0, kept = 0;
        while (rank >= sizes[bucket])
            rank -= sizes[bucket++];
        for (size_t i = 0; i < count && job_continues_at(job, i); i++) {
            uint64_t key = keys[i];
            if ((key - least) >> shift == bucket) {
                keys[i] = keys[kept];
                keys[kept++] = key;
            }
        }
        count = kept;
    }
}

/* The key at `rank` + 1, given the one at `rank`. */
static uint64_t next_key(const uint64_t *keys, size_t count, size_t rank, uint64_t key)
{
    uint64_t next = UINT64_MAX;
    size_t not_above = 0;
    for (size_t i = 0; i < count; i++) {
        not_above += keys[i] <= key;
        next = keys[i] > key && keys[i] < next ? keys[i] : next;
    }
    return not_above > rank + 1 ? key : next;
}

static void return_percentile(struct call call, struct percentile *state)
{
    struct job job;
    call_start_job(call, &job);
    struct position at = position_of(state->p, state->keys.count);
    uint64_t low = select_key(state->keys.items, state->keys.count, at.rank, &job);
    if (!call_check_job(call, &job))
        return;
    uint64_t high = at.fraction > 0 ? next_key(state->keys.items, state->keys.count, at.rank, low) : low;
    if (state->real) {
        sqlite3_result_double(call.context, between_reals(real_of_key(low), real_of_key(high), at));
        return;
    }
    struct quantile found = between_integers(integer_of_key(low), integer_of_key(high), at);
    if (found.rest == 0)
        sqlite3_result_int64(call.context, found.whole);
    else
        sqlite3_result_double(call.context, (double)found.whole + found.rest);
}

static void percentile_finish(sqlite3_context *context)
{
    struct percentile *state = sqlite3_aggregate_context(context, 0);
    if (!state || !state->keys.count)
        return;
    return_percentile((struct call){context, &percentile_function}, state);
    VEC_FREE(&state->keys);
}

const struct sql_function percentile_function = {
    .name = "ftrace_percentile",
    .arguments = "x, p",
    .description = "Aggregate: the p-th percentile of x, for p from 0 to 100, interpolated linearly.",
    .min_arguments = 2,
    .max_arguments = 2,
    .flags = PURE_FUNCTION,
    .step = percentile_step,
    .finish = percentile_finish,
};
