#include "ext/query/row_sources.h"

#include <stdlib.h>

static bool start_imported(struct request *request)
{
    if (!request_import(request))
        return false;
    request->contents.table->select_rows(&request->contents);
    return request_search(request);
}

const struct row_source imported_rows = {start_imported, request_advance};

/* What list_rows gave for one set of arguments. */
struct listing {
    struct derived derived;
    const struct table *table;
    struct buffer arguments;
    char *path; /* a report can tell how its trace was named */
    enum trace_clock clock;
    unsigned edition;
    struct result result;
};

struct listing_state {
    struct listing *listing; /* which has the cursor among its users */
};

static void destroy_listing(struct derived *derived)
{
    struct listing *listing = (struct listing *)derived;
    buffer_free(&listing->arguments);
    sqlite3_free(listing->path);
    result_free(&listing->result);
    free(listing);
}

static bool answers(const struct listing *listing, const struct request *request)
{
    return listing && listing->table == request->contents.table && listing->clock == request->clock &&
           span_equals(buffer_span(&listing->arguments), buffer_span(&request->argument_bytes));
}

static struct listing *make_listing(struct request *request)
{
    const struct table *table = request->contents.table;
    struct listing *listing = calloc(1, sizeof *listing);
    if (!listing) {
        job_no_memory(&request->job);
        return NULL;
    }
    listing->derived.destroy = destroy_listing;
    listing->table = table;
    buffer_append(&listing->arguments, buffer_span(&request->argument_bytes));
    listing->path = sqlite3_mprintf("%s", request->path);
    listing->clock = request->clock;
    listing->edition = request->session->edition;
    listing->result.failed = listing->arguments.failed || !listing->path;
    if (!table->list_rows(request, &listing->result) ||
        !result_finish(&listing->result, table, &request->job)) {
        destroy_listing(&listing->derived);
        return NULL;
    }
    listing->derived.bytes = VEC_BYTES(&listing->result.cells) + strings_bytes(&listing->result.strings);
    return listing;
}

static struct listing *kept_listing(struct request *request)
{
    for (struct derived *derived = request->contents.loaded->derived; derived; derived = derived->next) {
        struct listing *listing = (struct listing *)derived;
        if (derived->destroy == destroy_listing && answers(listing, request) &&
            listing->edition == request->session->edition && strcmp(listing->path, request->path) == 0)
            return listing;
    }
    struct listing *listing = make_listing(request);
    if (listing)
        loaded_trace_keep(request->contents.loaded, &listing->derived);
    return listing;
}

static bool start_kept(struct request *request)
{
    struct listing_state *state = request->state;
    if (!request_import(request))
        return false;
    if (!answers(state->listing, request)) {
        if (state->listing)
            state->listing->derived.users--;
        if (!(state->listing = kept_listing(request)))
            return false;
        state->listing->derived.users++;
    }
    request->contents.owner = &state->listing->derived;
    result_show(&state->listing->result, &request->contents);
    return request_search(request);
}

static void leave_kept(struct request *request)
{
    struct listing_state *state = request->state;
    if (state->listing)
        state->listing->derived.users--;
    state->listing = NULL;
}

const struct row_source kept_rows = {start_kept, request_advance, leave_kept, sizeof(struct listing_state)};

static bool start_fresh(struct request *request)
{
    struct listing_state *state = request->state;
    if (request->contents.loaded && !request_import(request))
        return false;
    /* They get an index if they are searched again, as in a join. */
    request->contents.is_cursors_own = true;
    request->contents.never_indexed = !answers(state->listing, request);
    if (request->contents.never_indexed) {
        search_end(&request->search);
        if (state->listing)
            destroy_listing(&state->listing->derived);
        if (!(state->listing = make_listing(request)))
            return false;
    }
    result_show(&state->listing->result, &request->contents);
    return request_search(request);
}

static void leave_fresh(struct request *request)
{
    struct listing_state *state = request->state;
    if (state->listing)
        destroy_listing(&state->listing->derived);
    state->listing = NULL;
}

const struct row_source fresh_rows = {start_fresh, request_advance, leave_fresh,
                                      sizeof(struct listing_state)};

struct made {
    struct derived derived;
    const struct recipe *recipe;
    max_align_t content[];
};

static void destroy_made(struct derived *derived)
{
    struct made *made = (struct made *)derived;
    made->recipe->release(made->content);
    free(made);
}

void *made_from_trace(struct request *request, const struct recipe *recipe)
{
    if (!request_import(request))
        return NULL;
    for (struct derived *derived = request->contents.loaded->derived; derived; derived = derived->next) {
        if (derived->destroy == destroy_made && ((struct made *)derived)->recipe == recipe)
            return ((struct made *)derived)->content;
    }
    struct made *made = calloc(1, sizeof *made + recipe->size);
    if (!made) {
        job_no_memory(&request->job);
        return NULL;
    }
    made->derived = (struct derived){.destroy = destroy_made, .users = 1};
    made->recipe = recipe;
    if (!recipe->make(request, made->content, &made->derived.bytes)) {
        destroy_made(&made->derived);
        return NULL;
    }
    loaded_trace_keep(request->contents.loaded, &made->derived);
    return made->content;
}
