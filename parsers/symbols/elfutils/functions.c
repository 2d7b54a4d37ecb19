/* Lists an ELF file's functions, under the names that perf would choose. */
#include "parsers/symbols/elfutils/open_file.h"
#include "parsers/tracefmt/bytes.h"

/* Of aliases, one with a size comes first, then a global one, then few underscores, then a long name. */
static uint32_t rank_of(const GElf_Sym *symbol, const char *name)
{
    uint32_t binding = GELF_ST_BIND(symbol->st_info);
    uint32_t strength = binding == STB_GLOBAL ? 2 : binding != STB_WEAK;
    return (uint32_t)(symbol->st_size > 0) << 30 | strength << 28 |
           (uint32_t)(uint8_t)~strspn(name, "_") << 16 | (uint16_t)strlen(name);
}

/* A function written in assembly may have no type and no size, and then reaches to the next symbol. That is
 * safe only where all symbols are listed. */
static uint64_t size_of(const struct elf_file *file, const GElf_Sym *symbol, const char *name)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    bool is_label = type == STT_NOTYPE && GELF_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT &&
                    *name != '$' && *name != '.';
    GElf_Shdr section;
    if (!*name || !(type == STT_FUNC || type == STT_GNU_IFUNC || is_label) ||
        !gelf_getshdr(elf_getscn(file->elf, symbol->st_shndx), &section) ||
        !(section.sh_flags & SHF_EXECINSTR))
        return 0;
    uint64_t before = symbol->st_value - section.sh_addr;
    return symbol->st_size || !file->all_symbols || before >= section.sh_size ? symbol->st_size
                                                                              : section.sh_size - before;
}

/* NULL if there is no such symbol. */
static const char *read_symbol(const struct elf_file *file, Elf_Scn *table, size_t number, GElf_Sym *symbol)
{
    GElf_Shdr header;
    return gelf_getshdr(table, &header) && number <= INT32_MAX &&
                   gelf_getsym(elf_getdata(table, NULL), (int)number, symbol)
               ? elf_strptr(file->elf, header.sh_link, symbol->st_name)
               : NULL;
}

static bool add_symbols(struct elf_file *file, struct job *job)
{
    enum { LONGEST_NAME = 64 << 10 };
    Elf_Scn *table = file->all_symbols ? file->all_symbols : file->exported_symbols;
    const Elf_Data *data = elf_getdata(table, NULL);
    /* Backwards, so that of equal aliases the first counts. */
    for (size_t i = data ? data->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT) : 0; i--;) {
        GElf_Sym symbol;
        const char *name = read_symbol(file, table, i, &symbol);
        uint64_t size = name && strnlen(name, LONGEST_NAME) < LONGEST_NAME ? size_of(file, &symbol, name) : 0;
        uint64_t thumb_bit = file->machine == EM_ARM;
        if (size && !VEC_PUSH(&file->functions, (struct function){symbol.st_value & ~thumb_bit, size,
                                                                  span_of(name), rank_of(&symbol, name)}))
            return job_no_memory(job);
        if (!job_continues_at(job, i))
            return false;
    }
    return true;
}

/* Maps each slot that the loader fills to the number of the symbol whose address goes there. */
static bool list_slots(const struct elf_file *file, struct map *slots)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &header);) {
        Elf_Data *data =
            span_equals(section_name(file, &header), SPAN(".rela.plt")) ? elf_getdata(section, NULL) : NULL;
        GElf_Rela slot;
        for (int i = 0; gelf_getrela(data, i, &slot); i++) {
            uint32_t symbol = (uint32_t)GELF_R_SYM(slot.r_info);
            if (symbol && !map_put(slots, (struct map_key){slot.r_offset}, symbol))
                return false;
        }
        if (data)
            break;
    }
    return true;
}

/* The slot through which a stub of x86-64 jumps. It may start with endbr64, and the jump with a prefix. */
static uint64_t slot_of_stub(struct span stub, uint64_t address)
{
    struct span rest = stub;
    span_take(&rest, SPAN("\xf3\x0f\x1e\xfa"));
    span_take(&rest, SPAN("\xf2"));
    if (!span_take(&rest, SPAN("\xff\x25")))
        return 0;
    return address + (uint64_t)(rest.at + 4 - stub.at) + sign_extend(load_number(rest.at, 4, false), 4);
}

static bool add_stubs_of(struct elf_file *file, const Elf_Data *code, uint64_t address,
                         const struct map *slots)
{
    enum { STUB_SIZE = 16, LONGEST_NAME = 1024 };
    for (size_t at = 0; code && code->d_buf && at + STUB_SIZE <= code->d_size; at += STUB_SIZE) {
        struct map_key slot = {
            slot_of_stub((struct span){(char *)code->d_buf + at, STUB_SIZE}, address + at)};
        GElf_Sym symbol;
        const char *name = read_symbol(file, file->exported_symbols, map_get(slots, slot), &symbol);
        if (!name || !*name || strnlen(name, LONGEST_NAME) == LONGEST_NAME)
            continue;
        size_t size = strlen(name) + strlen("@plt");
        char *copy = arena_alloc(&file->names, size + 1);
        if (!copy || !VEC_PUSH(&file->functions, (struct function){address + at, STUB_SIZE, {copy, size}}))
            return false;
        memcpy(platform_copy(copy, name, strlen(name)), "@plt", sizeof "@plt");
    }
    return true;
}

/* A call into another file goes through a stub, which has no symbol. perf calls it puts@plt. */
static bool add_stubs(struct elf_file *file)
{
    struct map slots = {0};
    bool ok = list_slots(file, &slots);
    GElf_Shdr header;
    int tables = 0;
    for (Elf_Scn *section = NULL; ok && tables < 2 && (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header) || !is_one_of(section_name(file, &header), ".plt .plt.sec"))
            continue;
        ok = add_stubs_of(file, elf_getdata(section, NULL), header.sh_addr, &slots);
        tables++;
    }
    map_free(&slots);
    return ok;
}

bool load_functions(struct elf_file *file, struct job *job)
{
    return add_symbols(file, job) && (file->machine != EM_X86_64 || add_stubs(file) || job_no_memory(job)) &&
           symbol_table_sort(&file->functions, job);
}

struct span elf_file_function(const struct elf_file *file, uint64_t address)
{
    return symbol_table_find(&file->functions, address);
}
