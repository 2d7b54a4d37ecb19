/* The kernel is handed one name at a time, never `..`, and never follows a link. That needs no openat2, which
 * old kernels and some sandboxes lack, and lets an absolute link work when it stays inside. */
#include "parsers/input/confined.h"

#include "parsers/base/span.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_DEPTH = 128 };

struct walk {
    const char *root;
    int held[MAX_DEPTH]; /* the directories from the root down to where the walk is */
    size_t depth;
    int links;
    struct span rest; /* what is left to walk, in `path` */
    char path[PATH_MAX];
    char name[NAME_MAX + 1]; /* of the latest step down */
    struct stat found;       /* what has that name */
};

static bool refuse_outside(struct job *job)
{
    return job_fail(job, "outside the directory that traces are confined to");
}

static bool cannot_open(struct job *job, int error)
{
    return job_fail_errno(job, "cannot open", error);
}

/* The next name other than ".", or nothing at the end. */
static struct span take_name(struct span *path)
{
    while (path->size) {
        struct span name = span_take_until(path, '/');
        if (name.size && !span_equals(name, SPAN(".")))
            return name;
    }
    return SPAN("");
}

static void climb_to(struct walk *walk, size_t depth)
{
    while (walk->depth > depth)
        close(walk->held[--walk->depth]);
}

/* Puts `path` in front of what is left to walk. An absolute one must spell out the root. */
static bool walk_first(struct walk *walk, struct span path, struct job *job)
{
    if (span_starts_with(path, SPAN("/"))) {
        struct span root = span_of(walk->root);
        for (struct span name = take_name(&root); name.size; name = take_name(&root))
            if (!span_equals(name, take_name(&path)))
                return refuse_outside(job);
        climb_to(walk, 1);
    }
    size_t size = path.size + 1 + walk->rest.size;
    if (size > sizeof walk->path)
        return cannot_open(job, ENAMETOOLONG);
    memmove(walk->path + path.size + 1, walk->rest.at, walk->rest.size);
    memcpy(walk->path, path.at, path.size);
    walk->path[path.size] = '/';
    walk->rest = (struct span){walk->path, size};
    return true;
}

static bool follow_link(struct walk *walk, struct job *job)
{
    if (++walk->links > MAX_LINKS)
        return cannot_open(job, ELOOP);
    char target[PATH_MAX];
    ssize_t size = readlinkat(walk->held[walk->depth - 1], walk->name, target, sizeof target);
    if (size < 0)
        return cannot_open(job, errno);
    if ((size_t)size == sizeof target)
        return cannot_open(job, ENAMETOOLONG);
    return walk_first(walk, (struct span){target, (size_t)size}, job);
}

static bool step_down(struct walk *walk, struct span name, struct job *job)
{
    if (name.size > NAME_MAX || walk->depth == MAX_DEPTH)
        return cannot_open(job, ENAMETOOLONG);
    memcpy(walk->name, name.at, name.size);
    walk->name[name.size] = '\0';
    int here = walk->held[walk->depth - 1];
    if (fstatat(here, walk->name, &walk->found, AT_SYMLINK_NOFOLLOW) != 0)
        return cannot_open(job, errno);
    if (S_ISLNK(walk->found.st_mode))
        return follow_link(walk, job);
    struct span rest = walk->rest;
    if (!S_ISDIR(walk->found.st_mode))
        return !take_name(&rest).size || cannot_open(job, ENOTDIR);
    int next = platform_open_directory(here, walk->name);
    if (next < 0)
        return cannot_open(job, errno);
    walk->held[walk->depth++] = next;
    return true;
}

static bool walk_to_file(struct walk *walk, struct job *job)
{
    for (struct span name = take_name(&walk->rest); name.size; name = take_name(&walk->rest)) {
        if (!span_equals(name, SPAN(".."))) {
            if (!step_down(walk, name, job))
                return false;
        } else if (walk->depth > 1) {
            climb_to(walk, walk->depth - 1);
        } else {
            return refuse_outside(job);
        }
    }
    /* A walk whose last name was a link, such as one to ".", has ended in a directory too. */
    mode_t mode = walk->found.st_mode;
    if (S_ISDIR(mode) || S_ISLNK(mode))
        return cannot_open(job, EISDIR);
    return S_ISREG(mode) ||
           job_fail(job, "not a regular file, and traces are confined to the files of one directory");
}

/* The name has to be used again, so the result is compared before anything is read. */
static bool open_found(const struct walk *walk, int *descriptor, struct job *job)
{
    int opened = platform_open_regular_file(walk->held[walk->depth - 1], walk->name);
    if (opened < 0)
        return cannot_open(job, errno);
    struct stat status;
    if (fstat(opened, &status) != 0 || status.st_dev != walk->found.st_dev ||
        status.st_ino != walk->found.st_ino) {
        close(opened);
        return job_fail(job, "the file was replaced while it was being opened");
    }
    *descriptor = opened;
    return true;
}

bool confined_find(const char *root, const char *path, struct stat *status, int *descriptor, struct job *job)
{
    struct walk walk = {.root = root, .depth = 1, .rest = SPAN(""), .found.st_mode = S_IFDIR};
    walk.held[0] = platform_open_directory(AT_FDCWD, root);
    if (walk.held[0] < 0)
        return job_fail_errno(job, "cannot open the directory that traces are confined to", errno);
    bool found = walk_first(&walk, span_of(path), job) && walk_to_file(&walk, job) &&
                 (!descriptor || open_found(&walk, descriptor, job));
    *status = walk.found;
    climb_to(&walk, 0);
    return found;
}
