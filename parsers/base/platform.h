/* All that C11 and POSIX lack and that Linux, glibc, musl and macOS provide in different ways. */
#ifndef FTRACE_BASE_PLATFORM_H
#define FTRACE_BASE_PLATFORM_H

#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/stat.h>

#ifdef __APPLE__
#include <xlocale.h>
#endif

/* The cores that this process may run on; at least 1. */
unsigned platform_cores(void);

/* Starts a thread that receives no signals, which are the host's, and has as much stack on every system. */
bool platform_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* As realloc and free, for a caller that knows the sizes and never shrinks. Large arrays are not copied, if
 * the system can do that. */
void *platform_resize_memory(void *memory, size_t old_size, size_t size);
void platform_release_memory(void *memory, size_t size);

/* As qsort, and `context` is the comparison's third argument. */
void platform_sort(void *items, size_t count, size_t item_size,
                   int (*compare)(const void *, const void *, void *), void *context);

/* When a file's content was last written, and when anything about the file last changed. */
struct timespec platform_modified_at(const struct stat *status);
struct timespec platform_changed_at(const struct stat *status);

/* A file with no name in $TMPDIR or /tmp. Returns its descriptor, or -1 with errno set. */
int platform_temporary_file(void);

/* Opens a directory only to look names up in it, without following a link. As openat otherwise. */
int platform_open_directory(int parent, const char *name);

/* Opens for reading the regular file that `name` is, and never a link, a device or a pipe that has taken its
 * place, if the system can promise that. As openat otherwise. */
int platform_open_regular_file(int directory, const char *name);

/* The path of an open file. False if the system does not tell. */
bool platform_path_of(int descriptor, char path[PATH_MAX]);

/* A locale whose text is UTF-8, or the C locale if the system has none. Null if memory ran out. */
locale_t platform_utf8_locale(void);

/* memmem */
static inline const char *platform_find(const char *at, size_t size, const char *needle, size_t needle_size)
{
    return memmem(at, size, needle, needle_size);
}

/* memrchr */
static inline const char *platform_find_last(const char *at, size_t size, char c)
{
#ifdef __linux__
    return memrchr(at, c, size);
#else
    while (size--)
        if (at[size] == c)
            return at + size;
    return NULL;
#endif
}

/* mempcpy: copies, and returns the end of the copy. */
static inline char *platform_copy(char *into, const char *from, size_t size)
{
    return (char *)memcpy(into, from, size) + size;
}

#endif
