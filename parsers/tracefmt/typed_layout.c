#include "parsers/tracefmt/typed_layout.h"

/* Pieces that print one value, as "%d,%d" does a device. */
struct run {
    const struct piece *pieces;
    size_t count;
    struct span key;
    const struct member *member; /* if they show only one */
    struct span opening;         /* as in `struct typed_field` */
};

static struct span without_radix(struct span text)
{
    text.size -= span_ends_with(text, SPAN("0x"))
                     ? 2
                     : span_ends_with(text, SPAN("=0")) || span_ends_with(text, SPAN(" 0"));
    return text;
}

/* The key that a piece's literal text ends with, as in "a=", "a = (", "a: 0x" or "a ". */
static struct span key_before(struct span text)
{
    text = without_radix(text);
    while (text.size && span_find_char(SPAN("(\"'[<"), text.at[text.size - 1]))
        text.size--;
    const char *value = span_end(text);
    text = span_trim_right(text);
    text.size -= span_ends_with(text, SPAN("=")) || span_ends_with(text, SPAN(":"));
    text = span_trim_right(text);
    text.size -= span_ends_with(text, SPAN(" struct")) ? strlen(" struct") : 0;
    const char *start = span_end(text);
    while (start > text.at && is_word_char(start[-1]))
        start--;
    struct span key = span_between(start, span_end(text));
    return key.size && span_end(key) < value && !is_digit(*start) ? key : SPAN("");
}

static bool is_within_brackets(const struct piece *piece)
{
    return !span_find_char(piece->before, ')') && !span_find_char(piece->before, '=');
}

/* With `one_member`, a run also ends where another member starts. Its count is 0 if it cannot be evaluated.
 */
static struct run take_run(const struct piece **next, const struct piece *end, bool one_member)
{
    struct run run = {*next, 0, key_before((*next)->before), piece_member(*next)};
    bool known = true;
    do {
        known &= (*next)->argument != NULL;
        if (piece_member(*next) != run.member)
            run.member = NULL;
        ++*next;
    } while (*next < end && piece_continues_value(*next) &&
             (!one_member || piece_member(*next) == run.member));
    struct span opening = without_radix(run.pieces->before);
    if (*next > run.pieces + 1)
        run.opening = span_skip(run.pieces->before, opening.size);
    /* In "range=(%lx ~ %lx)" the value goes on to the closing bracket. */
    if (span_ends_with(opening, SPAN("(")) && *next < end && is_within_brackets(*next) &&
        !piece_continues_value(*next)) {
        run.key = one_member ? SPAN("") : run.key;
        run.opening = one_member ? run.opening : span_skip(run.pieces->before, opening.size - 1);
        for (; !one_member && run.key.size && *next < end && is_within_brackets(*next); ++*next)
            known &= (*next)->argument != NULL;
    }
    run.count = known ? (size_t)(*next - run.pieces) : 0;
    return run;
}

/* How well a run stands for its member; 0 if it is something else that is worked out from it. */
static int rank_of(const struct typed_field *field, const struct run *run)
{
    if (span_equals(run->key, field->name))
        return 3;
    if (run->count == 1 && node_is_member_itself(run->pieces->argument))
        return 2;
    return run->count > 1 || piece_is_text(run->pieces);
}

static struct typed_field *find_field(const struct typed_layout *layout, struct span name)
{
    for (size_t i = 0; i < layout->count; i++)
        if (span_equals(layout->fields[i].name, name) || span_equals(layout->fields[i].key, name))
            return &layout->fields[i];
    return NULL;
}

static void attach_runs(struct typed_layout *layout, const struct event_format *format,
                        const struct print_fmt *print)
{
    uint8_t ranks[MEMBER_LIMIT] = {0};
    for (const struct piece *next = print->pieces, *end = next + print->count; next < end;) {
        const struct piece *whole_end = next;
        take_run(&whole_end, end, false);
        struct run run = take_run(&next, end, true);
        if (!run.count || !run.member || run.member < format->members + format->common_count)
            continue;
        size_t index = (size_t)(run.member - format->members) - format->common_count;
        struct typed_field *field = &layout->fields[index];
        /* In "fence=%llu:%llu" the key is not the first member's. */
        if (next < whole_end)
            run.key = SPAN("");
        int rank = rank_of(field, &run);
        if (rank <= ranks[index])
            continue;
        ranks[index] = (uint8_t)rank;
        field->key = SPAN("");
        *field = (struct typed_field){
            field->name, run.key.size && !find_field(layout, run.key) ? run.key : SPAN(""),
            run.member,  run.pieces,
            run.count,   .opening = run.opening};
    }
}

/* Every format names a family's field alike, though an older kernel's struct may not. */
static void attach_family(struct typed_layout *layout, const struct binding *binding)
{
    for (const struct bound_field *bound = binding->fields; bound < binding->fields + binding->count;
         bound++) {
        struct typed_field *field = find_field(layout, bound->member.name);
        if (!field || field->bound || binding->type->layout->partial)
            continue;
        field->bound = bound;
        const struct field *declared = &binding->type->layout->fields[bound->field];
        struct span name = field_member(declared), key = span_of(declared->name);
        if (!span_equals(name, field->name) && (span_equals(name, field->key) || !find_field(layout, name))) {
            field->key = field->name;
            field->name = name;
        }
        if (!field->key.size && !find_field(layout, key))
            field->key = key;
    }
}

static void add_other_keys(struct typed_layout *layout, const struct print_fmt *print)
{
    for (const struct piece *next = print->pieces, *end = next + print->count; next < end;) {
        struct run run = take_run(&next, end, false);
        if (run.count && run.key.size && !find_field(layout, run.key))
            layout->fields[layout->count++] =
                (struct typed_field){run.key, SPAN(""), NULL, run.pieces, run.count, .opening = run.opening};
    }
}

/* A column's name has underscores for hyphens. */
static bool spell_as_column(struct span *key, struct arena *arena)
{
    if (!span_find_char(*key, '-'))
        return true;
    char *name = arena_alloc(arena, key->size);
    for (size_t i = 0; name && i < key->size; i++)
        name[i] = (char)(key->at[i] == '-' ? '_' : key->at[i]);
    key->at = name;
    return name;
}

bool typed_layout_make(struct typed_layout *layout, const struct event_format *format,
                       const struct print_fmt *print, const struct binding *binding, struct arena *arena,
                       struct job *job)
{
    *layout = (struct typed_layout){
        arena_alloc(arena, (format->member_count + print->count) * sizeof *layout->fields)};
    struct piece *pieces = arena_alloc(arena, (print->count + 1) * sizeof *pieces);
    if (!layout->fields || !pieces)
        return job_no_memory(job);
    for (size_t i = format->common_count; i < format->member_count; i++)
        layout->fields[layout->count++] =
            (struct typed_field){format->members[i].name, SPAN(""), &format->members[i]};
    for (size_t i = 0; i < print->count; i++) {
        pieces[i] = print->pieces[i];
        if (!piece_continues_value(&pieces[i]) && !spell_as_column(&pieces[i].before, arena))
            return job_no_memory(job);
    }
    struct print_fmt respelled = {pieces, print->count};
    attach_runs(layout, format, &respelled);
    attach_family(layout, binding);
    add_other_keys(layout, &respelled);
    return true;
}
