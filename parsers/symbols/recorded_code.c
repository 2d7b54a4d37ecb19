#include "parsers/symbols/recorded_code.h"

code_file_id code_file_get(struct recorded_code *code, struct span path, struct span build_id,
                           int32_t jit_pid)
{
    string_id path_id = strings_intern_bytes(&code->texts, path);
    string_id build = strings_intern_bytes(&code->texts, span_front(build_id, BUILD_ID_SIZE));
    struct map_key key = {path_id, build, (uint32_t)jit_pid};
    code_file_id id = map_get(&code->ids, key);
    if (id || !path_id || !build)
        return id;
    struct code_file file = {strings_text(&code->texts, path_id), strings_text(&code->texts, build), jit_pid,
                             jit_pid ? FROM_ADDRESS_ZERO : FROM_FILE_START};
    id = (code_file_id)code->files.count + 1;
    return VEC_PUSH(&code->files, file) && map_put(&code->ids, key, id) ? id : 0;
}

struct span recorded_code_keep(struct recorded_code *code, struct span bytes)
{
    return arena_copy(&code->texts.storage, bytes);
}

size_t recorded_code_bytes(const struct recorded_code *code)
{
    size_t bytes = VEC_BYTES(&code->files) + strings_bytes(&code->texts) + map_bytes(&code->ids);
    for (size_t i = 0; i < code->files.count; i++)
        bytes += VEC_BYTES(&code->files.items[i].listed);
    return bytes;
}

void recorded_code_free(struct recorded_code *code)
{
    for (size_t i = 0; i < code->files.count; i++)
        VEC_FREE(&code->files.items[i].listed);
    VEC_FREE(&code->files);
    strings_free(&code->texts);
    map_free(&code->ids);
}
