#include "parsers/base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __linux__
#include <sched.h>
#endif

#define READ_ONLY (O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

unsigned platform_cores(void)
{
#ifdef __linux__
    cpu_set_t usable;
    if (sched_getaffinity(0, sizeof usable, &usable) == 0)
        return (unsigned)CPU_COUNT(&usable);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (unsigned)online : 1;
}

bool platform_start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    /* glibc's usual size. musl would give 128 KiB. */
    const size_t stack_size = (size_t)8 << 20;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_attr_setstacksize(&attributes, stack_size) == 0 &&
                   pthread_create(thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

#if defined(MREMAP_MAYMOVE) && defined(MADV_HUGEPAGE) && !defined(__SANITIZE_THREAD__)
/* Large arrays get memory of their own. It grows without copying, and comes in huge pages, since faulting in
 * small ones would take a fifth of an import's time. ThreadSanitizer does not follow mremap. */

/* An array leaves the heap well before it needs huge pages, because what it leaves behind stays resident. */
#define SMALLEST_MAPPING ((size_t)512 << 10)
#define HUGE_PAGE ((size_t)2 << 20)

static size_t whole_pages(size_t size)
{
    size_t unit = size < HUGE_PAGE ? SMALLEST_MAPPING : HUGE_PAGE;
    return (size + unit - 1) / unit * unit;
}

void *platform_resize_memory(void *memory, size_t old_size, size_t size)
{
    if (size < SMALLEST_MAPPING)
        return realloc(memory, size);
    bool mapped = old_size >= SMALLEST_MAPPING;
    /* A new mapping starts at a huge page's boundary, where the kernel can arrange that. */
    bool moves = !mapped || (old_size < HUGE_PAGE && size >= HUGE_PAGE);
    void *grown =
        moves ? mmap(NULL, whole_pages(size), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
              : mremap(memory, whole_pages(old_size), whole_pages(size), MREMAP_MAYMOVE);
    if (grown == MAP_FAILED)
        return NULL;
    if (moves) {
        if (size >= HUGE_PAGE)
            madvise(grown, whole_pages(size), MADV_HUGEPAGE);
        if (old_size)
            memcpy(grown, memory, old_size);
        platform_release_memory(memory, old_size);
    }
    return grown;
}

void platform_release_memory(void *memory, size_t size)
{
    if (size < SMALLEST_MAPPING)
        free(memory);
    else
        munmap(memory, whole_pages(size));
}
#else
void *platform_resize_memory(void *memory, size_t old_size, size_t size)
{
    (void)old_size;
    return realloc(memory, size);
}

void platform_release_memory(void *memory, size_t size)
{
    (void)size;
    free(memory);
}
#endif

#ifdef __APPLE__
struct comparison {
    int (*compare)(const void *, const void *, void *);
    void *context;
};

static int compare_context_first(void *argument, const void *a, const void *b)
{
    const struct comparison *comparison = argument;
    return comparison->compare(a, b, comparison->context);
}
#endif

void platform_sort(void *items, size_t count, size_t item_size,
                   int (*compare)(const void *, const void *, void *), void *context)
{
    if (!count)
        return;
#ifdef __APPLE__
    qsort_r(items, count, item_size, &(struct comparison){compare, context}, compare_context_first);
#else
    qsort_r(items, count, item_size, compare, context);
#endif
}

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#define secure_getenv(name) (issetugid() ? NULL : getenv(name))
#endif

struct timespec platform_modified_at(const struct stat *status)
{
    return status->st_mtim;
}

struct timespec platform_changed_at(const struct stat *status)
{
    return status->st_ctim;
}

locale_t platform_utf8_locale(void)
{
#ifdef __APPLE__
    locale_t locale = newlocale(LC_CTYPE_MASK, "UTF-8", NULL);
#else
    locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
#endif
    return locale ? locale : newlocale(LC_CTYPE_MASK, "C", NULL);
}

int platform_temporary_file(void)
{
    const char *directory = secure_getenv("TMPDIR");
    char path[PATH_MAX];
    int size = snprintf(path, sizeof path, "%s/ftrace-XXXXXX", directory && *directory ? directory : "/tmp");
    errno = ENAMETOOLONG;
    int descriptor = size < (int)sizeof path ? mkostemp(path, O_CLOEXEC) : -1;
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

int platform_open_directory(int parent, const char *name)
{
#ifdef __linux__
    const int access = O_PATH; /* needs no permission to list it */
#else
    const int access = O_RDONLY;
#endif
    return openat(parent, name, access | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

#ifdef __linux__
#define OWN_DESCRIPTOR "/proc/thread-self/fd/%d"

/* Opening a device can have effects. So the file is held without being opened, checked, and then opened
 * through /proc, which gives that very file. */
int platform_open_regular_file(int directory, const char *name)
{
    int held = openat(directory, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (held < 0)
        return -1;
    struct stat status;
    char path[40];
    snprintf(path, sizeof path, OWN_DESCRIPTOR, held);
    errno = ESTALE;
    int opened = fstat(held, &status) == 0 && S_ISREG(status.st_mode) ? open(path, READ_ONLY) : -1;
    int error = errno;
    close(held);
    errno = error;
    bool without_proc = opened < 0 && error == ENOENT;
    return without_proc ? openat(directory, name, READ_ONLY | O_NOFOLLOW) : opened;
}

bool platform_path_of(int descriptor, char path[PATH_MAX])
{
    char link[40];
    snprintf(link, sizeof link, OWN_DESCRIPTOR, descriptor);
    ssize_t size = readlink(link, path, PATH_MAX - 1);
    if (size >= 0)
        path[size] = '\0';
    return size >= 0;
}
#else
int platform_open_regular_file(int directory, const char *name)
{
    return openat(directory, name, READ_ONLY | O_NOFOLLOW);
}

bool platform_path_of(int descriptor, char path[PATH_MAX])
{
    return fcntl(descriptor, F_GETPATH, path) != -1;
}
#endif
