#include "parsers/events/schema.h"

#include "parsers/base/hash.h"
#include "parsers/base/strings.h"
#include "parsers/events/decoder.h"

#include <pthread.h>
#include <stdlib.h>

struct schemas {
    struct decoder *decoder;
    pthread_mutex_t lock;       /* guards what follows */
    struct strings names;       /* a name's id is its schema's plus one */
    VEC(struct schema *) by_id; /* they never move */
    struct arena storage;
};

struct schemas *schemas_create(void)
{
    struct schemas *schemas = calloc(1, sizeof *schemas);
    if (schemas && (schemas->decoder = decoder_create()) && pthread_mutex_init(&schemas->lock, NULL) == 0)
        return schemas;
    if (schemas)
        decoder_free(schemas->decoder);
    free(schemas);
    return NULL;
}

void schemas_free(struct schemas *schemas)
{
    if (!schemas)
        return;
    pthread_mutex_destroy(&schemas->lock);
    decoder_free(schemas->decoder);
    strings_free(&schemas->names);
    VEC_FREE(&schemas->by_id);
    arena_free(&schemas->storage);
    free(schemas);
}

/* Gives a schema to each name that lacks one. An earlier call may have run out of memory. */
static bool add_missing(struct schemas *schemas)
{
    while (schemas->by_id.count < schemas->names.texts.count) {
        uint32_t id = (uint32_t)schemas->by_id.count;
        struct schema *schema = arena_alloc(&schemas->storage, sizeof *schema);
        if (!schema || !VEC_PUSH(&schemas->by_id, schema))
            return false;
        struct span name = strings_text(&schemas->names, id + 1);
        struct span rest = name;
        *schema = (struct schema){name, id, (uint32_t)hash_span(span_take_until(&rest, '_')),
                                  decoder_find(schemas->decoder, name)};
    }
    return true;
}

const struct schema *schemas_get(struct schemas *schemas, struct span name)
{
    pthread_mutex_lock(&schemas->lock);
    string_id id = strings_intern(&schemas->names, name);
    const struct schema *schema = id && add_missing(schemas) ? schemas->by_id.items[id - 1] : NULL;
    pthread_mutex_unlock(&schemas->lock);
    return schema;
}

const struct schema *schemas_get_recent(struct schemas *schemas, struct recent_schemas *recent,
                                        struct span name)
{
    const struct schema **slot = &recent->slots[hash_span(name) % COUNT_OF(recent->slots)];
    if (!*slot || !span_equals((*slot)->name, name))
        *slot = schemas_get(schemas, name);
    return *slot;
}

const struct schema *schemas_at(struct schemas *schemas, size_t id)
{
    pthread_mutex_lock(&schemas->lock);
    const struct schema *schema = id < schemas->by_id.count ? schemas->by_id.items[id] : NULL;
    pthread_mutex_unlock(&schemas->lock);
    return schema;
}

const struct schema *schemas_find(struct schemas *schemas, struct span name)
{
    pthread_mutex_lock(&schemas->lock);
    string_id id = strings_find(&schemas->names, name);
    pthread_mutex_unlock(&schemas->lock);
    return id ? schemas_at(schemas, id - 1) : NULL;
}

size_t schemas_count(struct schemas *schemas)
{
    pthread_mutex_lock(&schemas->lock);
    size_t count = schemas->by_id.count;
    pthread_mutex_unlock(&schemas->lock);
    return count;
}

size_t schemas_bytes(struct schemas *schemas)
{
    pthread_mutex_lock(&schemas->lock);
    size_t bytes = strings_bytes(&schemas->names) + VEC_BYTES(&schemas->by_id) + schemas->storage.bytes;
    pthread_mutex_unlock(&schemas->lock);
    return bytes;
}

const struct known_event *describer_of(const struct schema *schema)
{
    return schema->known && !schema->known->layout->partial ? schema->known : NULL;
}
