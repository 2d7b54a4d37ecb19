#include "parsers/formats/perfetto/event_kinds.h"

#include "parsers/base/hash.h"

static bool is_listed(struct span name, const char *list, bool whole)
{
    for (struct span rest = span_of(list); rest.size;) {
        struct span word = span_take_until(&rest, ' ');
        bool has_end = span_ends_with(word, SPAN("$"));
        word.size -= has_end;
        if (whole || has_end ? span_equals(name, word) : span_starts_with(name, word))
            return true;
    }
    return false;
}

static enum meaning meaning_of(struct span event, const struct kind_field *field)
{
    if (field->encoding != UNSIGNED)
        return MEANS_ITSELF;
    for (const struct rewritten_member *row = rewritten_members; row->events; row++) {
        if (is_listed(field->name, row->members, true) && is_listed(event, row->events, false))
            return row->meaning;
    }
    return is_listed(field->name, "gfp_flags gfp_mask", true) ? MEANS_GFP : MEANS_ITSELF;
}

/* False if the member cannot give what the family wants. */
static bool transfer_for(const struct kind_field *from, enum field_type to, enum transfer *transfer)
{
    if (from->encoding == STRING) {
        *transfer = TRANSFER_TEXT;
        return !field_is_number(to);
    }
    *transfer = to == FIELD_DEVICE                                        ? TRANSFER_DEVICE
                : field_is_number(to)                                     ? TRANSFER_NUMBER
                : to == FIELD_POINTER                                     ? TRANSFER_POINTER
                : to == FIELD_FUNCTION || from->meaning == MEANS_FUNCTION ? TRANSFER_FUNCTION
                                                                          : TRANSFER_LABEL;
    return (from->encoding == UNSIGNED || from->encoding == SIGNED) && from->meaning != MEANS_NOTHING;
}

/* What the family knows of a field outranks that list. */
static enum meaning meaning_after(enum transfer transfer)
{
    return transfer == TRANSFER_DEVICE     ? MEANS_DEVICE
           : transfer == TRANSFER_FUNCTION ? MEANS_FUNCTION
           : transfer == TRANSFER_LABEL    ? MEANS_LABEL
                                           : MEANS_ITSELF;
}

/* In the layout's order, since a label may depend on the fields before it. */
static void bind(struct event_kind *kind, struct kind_field *fields, struct bound_field *bound, size_t room)
{
    const struct event_layout *layout = kind->type->layout;
    unsigned targets[MESSAGE_FIELDS];
    for (unsigned i = 0; i < kind->field_count; i++)
        targets[i] = fields[i].encoding == UNUSED ? 0 : layout_fields_of_member(layout, fields[i].name);
    for (uint8_t to = 0; to < kind->type->field_count; to++) {
        for (uint8_t i = 0; i < kind->field_count && kind->bound_count < room; i++) {
            enum transfer transfer;
            if (!(targets[i] >> to & 1))
                continue;
            bool is_column = fields[i].column < 0;
            if (is_column)
                fields[i].column = to;
            if (!transfer_for(&fields[i], layout->fields[to].type, &transfer))
                continue;
            bound[kind->bound_count++] = (struct bound_field){i + 1, to, transfer};
            if (is_column && fields[i].meaning != MEANS_DEVICE)
                fields[i].meaning = meaning_after(transfer);
        }
    }
}

/* A member that fills two fields, or vies with another for one, needs the order of the bindings. */
static bool only_copies(const struct event_kind *kind, const struct bound_field *bound)
{
    for (const struct bound_field *other = kind->bound; other < kind->bound + kind->bound_count; other++) {
        if (other != bound && (other->number == bound->number || other->field == bound->field))
            return false;
    }
    return bound->transfer == TRANSFER_NUMBER || bound->transfer == TRANSFER_TEXT;
}

static void assign_slots(struct event_kind *kind, struct bound_field *converted)
{
    kind->converted = converted;
    for (const struct bound_field *bound = kind->bound; bound < kind->bound + kind->bound_count; bound++) {
        uint8_t *slots = bound->transfer == TRANSFER_TEXT ? kind->slots.texts : kind->slots.numbers;
        if (only_copies(kind, bound))
            slots[bound->number] = bound->field + 1;
        else
            converted[kind->converted_count++] = *bound;
    }
    for (unsigned i = 0; i < kind->type->field_count; i++) {
        kind->layout_fields |= (uint16_t)(1U << i);
        kind->layout_numbers |= (uint16_t)(field_is_number(kind->type->layout->fields[i].type) << i);
    }
}

/* Whether each member is a field of the layout, and always a number or always a text. */
static bool is_regular(const struct event_kind *kind)
{
    uint64_t plain = 0;
    for (const struct bound_field *bound = kind->bound; bound < kind->bound + kind->bound_count; bound++)
        plain |= (uint64_t)(bound->transfer != TRANSFER_FUNCTION && bound->transfer != TRANSFER_POINTER)
                 << bound->number;
    for (unsigned i = 0; i < kind->field_count; i++) {
        if (kind->fields[i].encoding != UNUSED && !(plain >> (i + 1) & 1))
            return false;
    }
    return true;
}

/* 0 if there is no such field. */
static unsigned kind_field_number(const struct event_kind *kind, struct span name)
{
    for (unsigned i = 0; i < kind->field_count; i++) {
        if (span_equals(kind->fields[i].name, name))
            return i + 1;
    }
    return 0;
}

static enum role role_of(const struct event_kind *kind, struct span name)
{
    bool is_named_so = span_ends_with(name, SPAN(MARKER_EVENT)) || span_equals(name, SPAN("0"));
    if ((is_named_so || span_equals(name, SPAN("print"))) && kind->text_field)
        return ROLE_MARKER;
    bool has_parts =
        kind_field_number(kind, SPAN("trace_name")) &&
        (kind_field_number(kind, SPAN("trace_begin")) || kind_field_number(kind, SPAN("trace_type")));
    return is_named_so || has_parts ? ROLE_DRIVER_MARKER : ROLE_ORDINARY;
}

static void find_marker_parts(struct event_kind *kind)
{
    static const char *const names[PART_COUNT] = {"type|trace_type",           "trace_begin", "flag", "pid",
                                                  "name|trace_name|func_name", "value"};
    for (int part = 0; part < PART_COUNT; part++) {
        for (struct span rest = span_of(names[part]); rest.size;)
            kind->parts[part] |=
                UINT64_C(1) << kind_field_number(kind, span_take_until(&rest, '|')) & ~UINT64_C(1);
    }
}

static const struct event_kind *make_kind(struct event_kinds *kinds, struct span signature)
{
    struct span rest = signature, name = span_take_until(&rest, ' ');
    size_t count = rest.size > 0;
    for (size_t i = 0; i < rest.size; i++)
        count += rest.at[i] == ' ';
    count = count < MESSAGE_FIELDS ? count : MESSAGE_FIELDS - 1;
    struct event_kind *kind = arena_alloc(&kinds->storage, sizeof *kind);
    struct kind_field *fields = arena_alloc(&kinds->storage, count * sizeof *fields);
    struct bound_field *bound = arena_alloc(&kinds->storage, 2 * count * sizeof *bound);
    struct bound_field *converted = arena_alloc(&kinds->storage, 2 * count * sizeof *converted);
    if (!kind || !fields || !bound || !converted)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        struct span word = span_take_until(&rest, ' '), member = span_take_until(&word, ':');
        uint8_t encoding = span_equals(member, SPAN("-")) ? UNUSED : word.size ? (uint8_t)*word.at : UNSIGNED;
        fields[i] = (struct kind_field){member, encoding, .column = -1};
        fields[i].meaning = meaning_of(name, &fields[i]);
    }
    *kind =
        (struct event_kind){.field_count = count, .fields = fields, .bound = bound, .signature = signature};
    kind->text_field = kind_field_number(kind, SPAN("buf"));
    kind->role = role_of(kind, name);
    find_marker_parts(kind);

    bool has_own_name = kind->role == ROLE_ORDINARY || (kind->role == ROLE_DRIVER_MARKER && name.size > 1);
    kind->schema = schemas_get(kinds->schemas, has_own_name ? name : SPAN(MARKER_EVENT));
    const struct schema *handled_as =
        kind->role == ROLE_ORDINARY ? kind->schema : schemas_get(kinds->schemas, SPAN(MARKER_EVENT));
    if (!kind->schema || !handled_as)
        return NULL;
    kind->type = handled_as->known;
    if (kind->type && kind->role == ROLE_ORDINARY) {
        bind(kind, fields, bound, 2 * count);
        assign_slots(kind, converted);
    }
    kind->is_regular = kind->role != ROLE_ORDINARY || (kind->type && is_regular(kind));
    return kind;
}

static const struct event_kind *find_or_make(struct event_kinds *kinds, struct span signature)
{
    string_id id = strings_intern(&kinds->signatures, signature);
    if (id == NO_STRING || !VEC_EXTEND(&kinds->by_signature, id))
        return NULL;
    const struct event_kind **kind = &kinds->by_signature.items[id - 1];
    if (!*kind)
        *kind = make_kind(kinds, strings_text(&kinds->signatures, id));
    return *kind;
}

const struct event_kind *kind_of_signature(struct event_kinds *kinds, struct kind_cache *cache,
                                           struct span signature)
{
    const struct event_kind **recent = &cache->recent[hash_span(signature) % COUNT_OF(cache->recent)];
    if (!*recent || !span_equals((*recent)->signature, signature)) {
        pthread_mutex_lock(&kinds->lock);
        *recent = find_or_make(kinds, signature);
        pthread_mutex_unlock(&kinds->lock);
    }
    return *recent;
}

void signature_add_name(struct buffer *signature, struct span name)
{
    enum { MAX_NAME_SIZE = 255 };
    name = name.size ? span_front(name, MAX_NAME_SIZE) : SPAN("_");
    char *to = buffer_reserve(signature, name.size);
    for (size_t i = 0; to && i < name.size; i++, signature->size++)
        to[i] = (char)(is_word_char(name.at[i]) || name.at[i] == '.' ? name.at[i] : '_');
}

void signature_add_field(struct buffer *signature, struct span name, enum encoding encoding)
{
    buffer_append_char(signature, ' ');
    if (encoding == UNUSED) {
        buffer_append_char(signature, '-');
        return;
    }
    signature_add_name(signature, name);
    buffer_append(signature, (struct span){(char[]){':', (char)encoding}, 2});
}

bool event_kinds_start(struct event_kinds *kinds, struct schemas *schemas)
{
    if (pthread_mutex_init(&kinds->lock, NULL) == 0)
        kinds->schemas = schemas;
    return kinds->schemas != NULL;
}

void event_kinds_free(struct event_kinds *kinds)
{
    if (kinds->schemas)
        pthread_mutex_destroy(&kinds->lock);
    strings_free(&kinds->signatures);
    VEC_FREE(&kinds->by_signature);
    arena_free(&kinds->storage);
}
