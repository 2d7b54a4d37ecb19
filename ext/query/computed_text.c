#include "ext/query/computed_text.h"

#include "ext/query/request.h"

#include <stdlib.h>

enum { MAX_REMEMBERED_BYTES = 256 << 20, BYTES_PER_REMEMBERED_TEXT = 80 };

static bool compute(struct request *request, int number, const void *row, struct span *text)
{
    const struct column *column = &request->view.table->columns[number];
    struct buffer *buffer = &request->texts.latest;
    buffer_clear(buffer);
    *text = (struct span){0};
    struct cell cell = {NULL, column, &request->view, row, buffer, request->state, &request->job, text};
    return column->compute(&cell);
}

/* Running out of memory here only means that the text is computed again. */
static void remember(struct text_memory *memory, struct map_key key, struct span text)
{
    if (memory->storage.bytes + memory->texts.count * BYTES_PER_REMEMBERED_TEXT > MAX_REMEMBERED_BYTES)
        return;
    struct span copy = text.at ? arena_copy(&memory->storage, text) : text;
    if ((copy.at || !text.at) && VEC_PUSH(&memory->texts, copy))
        map_put(&memory->numbers, key, (uint32_t)memory->texts.count);
}

/* Whether an earlier search asked for a text of this row. Most joins ask for each just once. */
static bool was_seen(struct text_memory *memory, size_t position)
{
    if (position == memory->latest_position && memory->seen.count)
        return memory->latest_was_seen;
    if (!VEC_EXTEND(&memory->seen, position / 64 + 1))
        return false;
    uint64_t *word = &memory->seen.items[position / 64], bit = UINT64_C(1) << position % 64;
    memory->latest_position = position;
    memory->latest_was_seen = *word & bit;
    *word |= bit;
    return memory->latest_was_seen;
}

bool computed_text(struct request *request, int column, struct span *text)
{
    struct text_memory *memory = &request->texts;
    size_t position = (size_t)request->row.id - 1;
    if (request->searches < 2 || !was_seen(memory, position))
        return compute(request, column, request->row.data, text);
    struct map_key key = {position, .c = (uint32_t)column};
    uint32_t number = map_get(&memory->numbers, key);
    if (number) {
        *text = memory->texts.items[number - 1];
        return true;
    }
    if (!compute(request, column, request->row.data, text))
        return false;
    remember(memory, key, *text);
    return true;
}

struct text_hashes {
    struct derived derived;
    const struct table *table;
    int column;
    uint32_t items[];
};

static void destroy_hashes(struct derived *hashes)
{
    free(hashes);
}

static bool are_hashes_of(const struct derived *derived, const struct view *view, int column)
{
    const struct text_hashes *hashes = (const struct text_hashes *)derived;
    return derived->destroy == destroy_hashes && derived->made_from == view->owner &&
           hashes->table == view->table && hashes->column == column;
}

static struct derived *hash_texts(struct request *request, int column)
{
    enum { TEXTS_BETWEEN_POLLS = 256 };
    const struct view *view = &request->view;
    size_t bytes = sizeof(struct text_hashes) + view->count * sizeof(uint32_t);
    struct text_hashes *hashes = malloc(bytes);
    if (!hashes) {
        job_no_memory(&request->job);
        return NULL;
    }
    *hashes = (struct text_hashes){
        {.destroy = destroy_hashes, .made_from = view->owner, .bytes = bytes}, view->table, column};
    bool ok =
        !view->table->columns[column].on_demand || request->source->make_column(request, column, ALL_ROWS);
    for (size_t i = 0; ok && i < view->count; i++) {
        struct span text;
        ok = compute(request, column, view_row(view, i), &text) &&
             (i % TEXTS_BETWEEN_POLLS || job_continues(&request->job));
        hashes->items[i] = ok && text.at ? text_hash(text) : 0;
    }
    if (!ok) {
        free(hashes);
        return NULL;
    }
    loaded_trace_keep(view->loaded, &hashes->derived);
    return &hashes->derived;
}

bool hash_texts_if_worthwhile(struct request *request)
{
    struct view *view = &request->view;
    struct derived **hashes = &request->texts.hashes;
    int column = request->plan.hashed_column;
    if (column < 0 || view->fleeting || request->rows_given < view->count)
        return true;
    if (!*hashes || !are_hashes_of(*hashes, view, column)) {
        if (*hashes)
            (*hashes)->users--;
        for (*hashes = view->loaded->derived; *hashes && !are_hashes_of(*hashes, view, column);)
            *hashes = (*hashes)->next;
        if (!*hashes && !(*hashes = hash_texts(request, column)))
            return false;
        (*hashes)->users++;
    }
    view->text_hashes = ((struct text_hashes *)*hashes)->items;
    return true;
}

void text_memory_clear(struct text_memory *memory)
{
    if (memory->hashes)
        memory->hashes->users--;
    buffer_free(&memory->latest);
    VEC_FREE(&memory->seen);
    map_free(&memory->numbers);
    VEC_FREE(&memory->texts);
    arena_free(&memory->storage);
    *memory = (struct text_memory){0};
}
