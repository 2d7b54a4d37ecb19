#include "parsers/symbols/namer.h"

#include "parsers/events/frames.h"

/* "Loom::spin(int) const" is Loom::spin, as perf prints it. */
static struct span without_parameters(struct span name)
{
    const char *clone = span_find(name, SPAN(") [clone ")), *end = clone ? clone : span_find_last(name, ')');
    struct span after = end && !clone ? span_between(end + 1, span_end(name)) : SPAN("");
    span_take(&after, SPAN(" const"));
    if (!end || (after.size && !span_ends_with(after, SPAN("&"))))
        return name;
    const char *at = end;
    for (size_t depth = 1; depth; depth += (size_t)(*at == ')') - (*at == '(')) {
        if (at-- == name.at)
            return name;
    }
    struct span before = span_between(name.at, at);
    bool is_part_of_name = !before.size || is_blank(at[-1]) || span_ends_with(before, SPAN("operator"));
    return is_part_of_name ? name : before;
}

/* Interns the namer's text as one frame. */
static string_id keep_text(struct namer *namer)
{
    struct buffer *text = &namer->text;
    for (size_t i = 0; i < text->size; i++) {
        if (text->bytes[i] == ';' || !text->bytes[i])
            text->bytes[i] = ':';
    }
    return text->failed ? NO_STRING : strings_intern(&namer->names, buffer_span(text));
}

static string_id keep_function(struct namer *namer, struct span name)
{
    string_id raw = strings_intern_bytes(&namer->raw_names, name);
    if (!raw || !VEC_EXTEND(&namer->names_by_raw, raw))
        return NO_STRING;
    string_id *kept = &namer->names_by_raw.items[raw - 1];
    if (*kept)
        return *kept;
    buffer_clear(&namer->text);
    if (!append_demangled(&namer->text, strings_text(&namer->raw_names, raw).at))
        buffer_append(&namer->text, without_parameters(name));
    else if (span_ends_with(name, SPAN("@plt")))
        buffer_append(&namer->text, SPAN("@plt"));
    return *kept = keep_text(namer);
}

static string_id keep_file_name(struct namer *namer, struct span path)
{
    struct span name = span_base_name(path);
    bool is_bare = name.size && *name.at != '[';
    buffer_clear(&namer->text);
    buffer_printf(&namer->text,
                  is_bare     ? "[%.*s]"
                  : name.size ? "%.*s"
                              : UNKNOWN_FRAME,
                  (int)name.size, name.at);
    return keep_text(namer);
}

/* NULL if the job failed. */
static struct program *program_of(struct namer *namer, code_file_id id)
{
    if (!VEC_EXTEND(&namer->programs, id)) {
        job_no_memory(namer->job);
        return NULL;
    }
    struct program *program = &namer->programs.items[id - 1];
    return program->was_sought || program_find(program, namer->code, &namer->code->files.items[id - 1],
                                               namer->sources, namer->job)
               ? program
               : NULL;
}

static bool find_address(const struct program *program, const struct code_file *file, struct code_place place,
                         uint64_t *address)
{
    const struct elf_file *elf = program->code ? program->code : program->debug;
    *address = place.offset + file->listed_shift;
    return elf && (file->base != FROM_FILE_START || elf_file_address(elf, place, address));
}

static string_id look_up(struct namer *namer, struct code_place place, bool may_search)
{
    struct code_file *file = &namer->code->files.items[place.file - 1];
    struct span name = symbol_table_find(&file->listed, place.offset + file->listed_shift);
    const struct program *program = !name.size && may_search ? program_of(namer, place.file) : NULL;
    uint64_t address;
    file->has_frames |= may_search;
    if (program && find_address(program, file, place, &address)) {
        name = program->debug ? elf_file_function(program->debug, address) : name;
        name = !name.size && program->code ? elf_file_function(program->code, address) : name;
    } else if (program && (name = symbol_table_find(&program->jit_functions, place.offset)).size) {
        buffer_clear(&namer->text);
        buffer_append(&namer->text, name);
        return keep_text(namer);
    }
    return name.size ? keep_function(namer, name) : keep_file_name(namer, file->path);
}

static void add_frame(struct namer *namer, string_id name)
{
    if (!name || !VEC_PUSH(&namer->frames, name))
        job_no_memory(namer->job);
}

void namer_add_name(struct namer *namer, struct span name)
{
    add_frame(namer, keep_function(namer, name.size ? name : SPAN(UNKNOWN_FRAME)));
}

static void add_place(struct namer *namer, struct code_place place, bool may_search)
{
    if (!place.file) {
        namer_add_name(namer, SPAN(""));
        return;
    }
    struct map_key key = {place.offset, .c = place.file};
    string_id name = map_get(&namer->names_by_place, key);
    if (!name && (name = look_up(namer, place, may_search)) && !map_put(&namer->names_by_place, key, name))
        name = NO_STRING;
    add_frame(namer, name);
}

void namer_add_place(struct namer *namer, struct code_place place)
{
    add_place(namer, place, namer->sources);
}

void namer_add_listed_place(struct namer *namer, struct code_place place)
{
    add_place(namer, place, false);
}

bool namer_unwind(struct namer *namer, struct code_place place, struct thread_snapshot *thread)
{
    const struct program *program = place.file ? program_of(namer, place.file) : NULL;
    uint64_t address;
    return program && find_address(program, &namer->code->files.items[place.file - 1], place, &address) &&
           ((program->code && elf_file_unwind(program->code, address, thread, namer->job)) ||
            (program->debug && elf_file_unwind(program->debug, address, thread, namer->job)));
}

struct span namer_fold(struct namer *namer)
{
    enum { LONGEST_STACK = 1 << 20 };
    struct buffer *text = &namer->text;
    buffer_clear(text);
    for (size_t i = namer->frames.count; i-- && text->size < LONGEST_STACK;) {
        buffer_append(text, text->size ? SPAN(";") : SPAN(""));
        buffer_append(text, strings_text(&namer->names, namer->frames.items[i]));
    }
    namer->frames.count = 0;
    if (text->failed)
        job_no_memory(namer->job);
    return buffer_span(text);
}

void namer_free(struct namer *namer)
{
    for (size_t i = 0; i < namer->programs.count; i++)
        program_free(&namer->programs.items[i]);
    VEC_FREE(&namer->programs);
    strings_free(&namer->names);
    strings_free(&namer->raw_names);
    VEC_FREE(&namer->names_by_raw);
    map_free(&namer->names_by_place);
    VEC_FREE(&namer->frames);
    buffer_free(&namer->text);
}
