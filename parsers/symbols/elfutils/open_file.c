/* Only libelf and libdw's readers are used. libdwfl would open files by itself, map them, and ask debuginfod.
 */
#include "parsers/symbols/elfutils/open_file.h"

#include <elfutils/libdwelf.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

const bool has_elfutils = true;

static void choose_version(void)
{
    elf_version(EV_CURRENT);
}

struct span section_name(const struct elf_file *file, const GElf_Shdr *header)
{
    size_t names;
    const char *name =
        elf_getshdrstrndx(file->elf, &names) ? NULL : elf_strptr(file->elf, names, header->sh_name);
    return span_of(name ? name : "");
}

static void find_sections(struct elf_file *file)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &header);) {
        if (header.sh_type == SHT_SYMTAB)
            file->all_symbols = section;
        else if (header.sh_type == SHT_DYNSYM)
            file->exported_symbols = section;
        else if (header.sh_type != SHT_NOBITS && header.sh_flags & SHF_EXECINSTR)
            file->has_code = true;
        else if (header.sh_type != SHT_NOBITS)
            file->has_debug_frame |= span_equals(section_name(file, &header), SPAN(".debug_frame"));
    }
}

static struct elf_facts facts_of(const struct elf_file *file)
{
    const void *id;
    GElf_Word crc = 0;
    ssize_t id_size = dwelf_elf_gnu_build_id(file->elf, &id);
    const char *link = dwelf_elf_gnu_debuglink(file->elf, &crc);
    return (struct elf_facts){id_size > 0 ? span_front((struct span){id, (size_t)id_size}, BUILD_ID_SIZE)
                                          : SPAN(""),
                              span_of(link ? link : ""), crc, file->has_code, file->all_symbols != NULL};
}

struct elf_file *elf_file_open(int descriptor, struct elf_facts *facts, struct job *job)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (descriptor < 0)
        return NULL;
    pthread_once(&once, choose_version);
    struct elf_file *file = calloc(1, sizeof *file);
    if (!file) {
        close(descriptor);
        job_no_memory(job);
        return NULL;
    }
    /* It is read, since a mapped file that shrinks would kill the host. */
    file->elf = elf_begin(file->descriptor = descriptor, ELF_C_READ, NULL);
    GElf_Ehdr header;
    if (!gelf_getehdr(file->elf, &header) || (header.e_type != ET_EXEC && header.e_type != ET_DYN)) {
        elf_file_close(file);
        return NULL;
    }
    file->machine = header.e_machine;
    find_sections(file);
    *facts = facts_of(file);
    return file;
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    for (size_t i = 0; i < file->rules.count; i++)
        free(file->rules.items[i]);
    VEC_FREE(&file->rules);
    map_free(&file->rules_by_address);
    dwarf_cfi_end(file->eh_frame);
    dwarf_end(file->dwarf);
    elf_end(file->elf);
    if (file->descriptor >= 0)
        close(file->descriptor);
    VEC_FREE(&file->code_segments);
    VEC_FREE(&file->functions);
    arena_free(&file->names);
    free(file);
}

uint32_t elf_file_crc(const struct elf_file *file, struct job *job)
{
    unsigned char bytes[16 << 10];
    uLong crc = 0;
    ssize_t got;
    for (off_t at = 0; job_continues(job) && (got = pread(file->descriptor, bytes, sizeof bytes, at)) > 0;
         at += got)
        crc = crc32(crc, bytes, (uInt)got);
    return (uint32_t)crc;
}

bool elf_file_load(struct elf_file *file, bool for_unwinding, struct job *job)
{
    enum { MOST_SEGMENTS = 1024 };
    GElf_Phdr segment;
    for (int i = 0; i < MOST_SEGMENTS && gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && !VEC_PUSH(&file->code_segments, segment))
            return job_no_memory(job);
    }
    if (!load_functions(file, job))
        return false;
    if (for_unwinding && file->has_code)
        file->eh_frame = dwarf_getcfi_elf(file->elf);
    if (for_unwinding && file->has_debug_frame) {
        file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
        file->debug_frame = dwarf_getcfi(file->dwarf);
    }
    elf_cntl(file->elf, ELF_C_FDDONE);
    close(file->descriptor);
    file->descriptor = -1;
    return true;
}

/* A debug file does not tell where a segment lay in the program. But the loader maps one whole, from a
 * page's start, and its address and its offset differ by a multiple of its alignment. */
static bool find_shift(const GElf_Phdr *segment, struct code_place place, uint64_t *shift)
{
    uint64_t alignment = segment->p_align;
    if (!alignment || segment->p_vaddr < place.mapping_offset)
        return false;
    *shift = (segment->p_vaddr - place.mapping_offset) / alignment * alignment;
    uint64_t beyond =
        place.mapping_offset + *shift + place.mapping_size - (segment->p_vaddr + segment->p_memsz);
    return beyond < alignment;
}

bool elf_file_address(const struct elf_file *file, struct code_place place, uint64_t *address)
{
    for (size_t i = 0; i < file->code_segments.count; i++) {
        const GElf_Phdr *segment = &file->code_segments.items[i];
        uint64_t shift = segment->p_vaddr - segment->p_offset;
        if (!file->has_code && !find_shift(segment, place, &shift))
            continue;
        *address = place.offset + shift;
        if (*address - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}
