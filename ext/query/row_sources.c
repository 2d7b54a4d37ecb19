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

static bool list_rows(struct request *request, struct result *result)
{
    const struct table *table = request->contents.table;
    return table->list_rows(request, result) && result_finish(result, table, &request->job);
}

/* What list_rows gave for one set of arguments. */
struct listing {
    struct derived derived;
    struct result result;
};

static void free_listing(void *listing)
{
    result_free(&((struct listing *)listing)->result);
}

static const struct derived_kind listing_kind = {sizeof(struct listing), free_listing};

/* A report can tell how its trace was named, and may use others that the user has defined. */
static struct listing *acquire_listing(struct request *request)
{
    struct derived **kept = &request->contents.loaded->derived;
    struct buffer key = {0};
    buffer_printf(&key, "%p %d %u %s%c", (const void *)request->contents.table, request->clock,
                  request->session->edition, request->path, 0);
    buffer_append(&key, buffer_span(&request->argument_bytes));
    struct listing *listing =
        key.failed ? NULL : derived_acquire(*kept, &listing_kind, NULL, buffer_span(&key));
    if (!listing && !key.failed)
        listing = derived_create(&listing_kind, NULL, buffer_span(&key));
    buffer_free(&key);
    if (listing && listing->derived.is_kept)
        return listing;
    if (!listing)
        job_no_memory(&request->job);
    if (!listing || !list_rows(request, &listing->result)) {
        derived_release(listing);
        return NULL;
    }
    listing->derived.bytes = VEC_BYTES(&listing->result.cells) + strings_bytes(&listing->result.strings);
    derived_keep(kept, listing);
    return listing;
}

static void leave_kept(struct request *request)
{
    struct listing **listing = request->state;
    derived_release(*listing);
    *listing = NULL;
}

static bool start_kept(struct request *request)
{
    struct listing **listing = request->state;
    if (!request_import(request))
        return false;
    if (request_is_new(request)) {
        leave_kept(request);
        if (!(*listing = acquire_listing(request)))
            return false;
    }
    request->contents.owner = &(*listing)->derived;
    result_show(&(*listing)->result, &request->contents);
    return request_search(request);
}

const struct row_source kept_rows = {start_kept, request_advance, leave_kept, sizeof(struct listing *)};

static bool start_fresh(struct request *request)
{
    struct result *result = request->state;
    if (request->contents.loaded && !request_import(request))
        return false;
    /* They get an index if they are searched again, as in a join. */
    request->contents.is_cursors_own = true;
    if ((request->contents.never_indexed = request_is_new(request))) {
        search_drop_index(&request->search);
        result_clear(result);
        if (!list_rows(request, result))
            return false;
    }
    result_show(result, &request->contents);
    return request_search(request);
}

static void leave_fresh(struct request *request)
{
    result_free(request->state);
}

const struct row_source fresh_rows = {start_fresh, request_advance, leave_fresh, sizeof(struct result)};

struct made {
    struct derived derived;
    const struct recipe *recipe;
    void *content;
};

static void free_made(void *it)
{
    struct made *made = it;
    if (made->content)
        made->recipe->release(made->content);
    free(made->content);
}

void *made_from_trace(struct request *request, const struct recipe *recipe)
{
    static const struct derived_kind kind = {sizeof(struct made), free_made};
    if (!request_import(request))
        return NULL;
    struct derived **kept = &request->contents.loaded->derived;
    struct made *made = derived_acquire(*kept, &kind, NULL, KEY_OF(recipe));
    if (made) {
        derived_release(made);
        return made->content;
    }
    if ((made = derived_create(&kind, NULL, KEY_OF(recipe)))) {
        made->recipe = recipe;
        made->content = calloc(1, recipe->size);
    }
    if (made && made->content ? !recipe->make(request, made->content, &made->derived.bytes)
                              : !job_no_memory(&request->job)) {
        derived_release(made);
        return NULL;
    }
    derived_keep(kept, made); /* it is never released, so it stays */
    return made->content;
}
