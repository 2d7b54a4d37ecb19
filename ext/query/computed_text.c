#include "ext/query/computed_text.h"

#include "ext/query/request.h"

#include <stdlib.h>

enum { MAX_REMEMBERED_BYTES = 256 << 20 };

/* What `places` holds for a row. From FIRST_OFFSET on, it tells where in `remembered` the text is. */
enum { NOT_REMEMBERED, REMEMBERED_AS_NULL, FIRST_OFFSET };

struct column_texts {
    int column;
    /* SQLite asks again for each mention of a column, and for each partner of the row in a join. */
    struct buffer buffer;
    struct span latest;
    uint64_t latest_search; /* 0 if there is no latest */
    size_t latest_position;

    VEC(uint64_t) seen; /* a bit for each row */
    VEC(uint32_t) places;
};

static bool compute(struct request *request, int number, const void *row, struct buffer *buffer,
                    struct span *text)
{
    const struct column *column = &request->contents.table->columns[number];
    buffer_clear(buffer);
    *text = (struct span){0};
    struct cell cell = {NULL, column, &request->contents, row, buffer, request->state, &request->job, text};
    return column->compute(&cell);
}

static struct column_texts *texts_of(struct text_memory *memory, int column)
{
    for (size_t i = 0; i < memory->columns.count; i++) {
        if (memory->columns.items[i].column == column)
            return &memory->columns.items[i];
    }
    return VEC_PUSH(&memory->columns, (struct column_texts){column})
               ? &memory->columns.items[memory->columns.count - 1]
               : NULL;
}

/* False if memory ran out. */
static bool remember_latest(struct buffer *remembered, struct column_texts *texts)
{
    struct span text = texts->latest;
    size_t offset = remembered->size;
    if (offset + text.size >= MAX_REMEMBERED_BYTES || (text.at && span_find_char(text, '\0')))
        return true;
    if (text.at) {
        buffer_append(remembered, text);
        buffer_append_char(remembered, '\0');
    }
    if (remembered->failed || !VEC_EXTEND(&texts->places, texts->latest_position + 1))
        return false;
    texts->places.items[texts->latest_position] =
        text.at ? (uint32_t)(FIRST_OFFSET + offset) : REMEMBERED_AS_NULL;
    return true;
}

/* Most joins ask for each text just once, so it is kept only when it comes again. False if memory ran out. */
static bool remember_if_seen(struct buffer *remembered, struct column_texts *texts)
{
    size_t position = texts->latest_position;
    if (!VEC_EXTEND(&texts->seen, position / 64 + 1))
        return false;
    uint64_t *word = &texts->seen.items[position / 64], bit = UINT64_C(1) << position % 64;
    bool seen = *word & bit;
    *word |= bit;
    return !seen || remember_latest(remembered, texts);
}

/* A text that comes with a size has no NUL, and SQLite would copy it once more to add one. */
static void give_latest(struct column_texts *texts, sqlite3_context *result)
{
    struct span text = texts->latest;
    if (text.at && strlen(text.at) == text.size)
        sqlite3_result_text(result, text.at, -1, SQLITE_TRANSIENT);
    else if (text.at)
        sqlite3_result_text64(result, text.at, text.size, SQLITE_TRANSIENT, SQLITE_UTF8);
}

static bool compute_latest(struct request *request, struct column_texts *texts, size_t position)
{
    texts->latest_search = 0;
    if (!compute(request, texts->column, request->row.data, &texts->buffer, &texts->latest))
        return false;
    if (texts->latest.at) {
        buffer_append_char(&texts->buffer, '\0');
        if (texts->buffer.failed)
            return job_no_memory(&request->job);
        texts->latest.at = texts->buffer.bytes;
    }
    texts->latest_search = request->searches;
    texts->latest_position = position;
    return true;
}

bool give_computed_text(struct request *request, int column, sqlite3_context *result)
{
    struct buffer *remembered = &request->texts.remembered;
    struct column_texts *texts = texts_of(&request->texts, column);
    if (!texts)
        return job_no_memory(&request->job);
    size_t position = (size_t)request->row.id - 1;
    uint32_t place = position < texts->places.count ? texts->places.items[position] : NOT_REMEMBERED;
    if (place >= FIRST_OFFSET)
        sqlite3_result_text(result, remembered->bytes + (place - FIRST_OFFSET), -1, SQLITE_TRANSIENT);
    if (place != NOT_REMEMBERED)
        return true;
    if (texts->latest_search != request->searches || texts->latest_position != position) {
        if (!compute_latest(request, texts, position))
            return false;
        if (!remember_if_seen(remembered, texts))
            return job_no_memory(&request->job);
    }
    give_latest(texts, result);
    return true;
}

struct text_hashes {
    struct derived derived;
    uint32_t *items;
};

static void free_hashes(void *hashes)
{
    free(((struct text_hashes *)hashes)->items);
}

static const struct derived_kind hashes_kind = {sizeof(struct text_hashes), free_hashes};

static bool hash_texts(struct request *request, int column, struct text_hashes *hashes)
{
    enum { TEXTS_BETWEEN_POLLS = 256 };
    const struct contents *contents = &request->contents;
    hashes->derived.bytes = (contents->count + 1) * sizeof *hashes->items;
    if (!(hashes->items = malloc(hashes->derived.bytes)))
        return job_no_memory(&request->job);
    bool ok = !contents->table->columns[column].on_demand ||
              request->source->make_column(request, column, ALL_ROWS);
    for (size_t i = 0; ok && i < contents->count; i++) {
        struct span text;
        ok = compute(request, column, contents_row(contents, i), &request->texts.scratch, &text) &&
             (i % TEXTS_BETWEEN_POLLS || job_continues(&request->job));
        hashes->items[i] = ok && text.at ? text_hash(text) : HASH_OF_NULL;
    }
    if (ok)
        derived_keep(&contents->loaded->derived, hashes);
    return ok;
}

bool hash_texts_if_worthwhile(struct request *request)
{
    struct contents *contents = &request->contents;
    struct text_hashes **hashes = &request->texts.hashes;
    int number = request->plan.hashed_column;
    if (number < 0 || contents->never_indexed || request->rows_given < contents->count)
        return true;
    const struct column *column = &contents->table->columns[number];
    if (!*hashes || !span_equals((*hashes)->derived.key, KEY_OF(column))) {
        derived_release(*hashes);
        *hashes = derived_acquire(contents->loaded->derived, &hashes_kind, contents->owner, KEY_OF(column));
        if (!*hashes && !(*hashes = derived_create(&hashes_kind, contents->owner, KEY_OF(column))))
            return job_no_memory(&request->job);
        if (!(*hashes)->derived.is_kept && !hash_texts(request, number, *hashes))
            return false;
    }
    contents->text_hashes = (*hashes)->items;
    return true;
}

void text_memory_clear(struct text_memory *memory)
{
    derived_release(memory->hashes);
    for (size_t i = 0; i < memory->columns.count; i++) {
        struct column_texts *texts = &memory->columns.items[i];
        buffer_free(&texts->buffer);
        VEC_FREE(&texts->seen);
        VEC_FREE(&texts->places);
    }
    VEC_FREE(&memory->columns);
    buffer_free(&memory->remembered);
    memory->hashes = NULL;
}
