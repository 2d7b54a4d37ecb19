#include "ext/session/session.h"

#include "parsers/input/confined.h"

#include <errno.h>
#include <stdlib.h>

/* Whether `path` starts with all the names of `directory`. */
static bool lies_within(const char *path, const char *directory)
{
    struct span rest = span_of(path), start = span_of(directory);
    return span_take(&rest, start) && (!rest.size || *rest.at == '/' || span_ends_with(start, SPAN("/")));
}

/* The canonical path of a directory, for free(). Otherwise NULL, with errno set. */
static char *resolve(const char *directory)
{
    struct stat status;
    char *resolved = realpath(directory, NULL);
    if (!resolved || (stat(resolved, &status) == 0 && S_ISDIR(status.st_mode)))
        return resolved;
    free(resolved);
    errno = ENOTDIR;
    return NULL;
}

/* realpath would look at whatever a path passes through, and so tell what exists outside. It gets only a path
 * that has been walked without leaving the root. */
static char *resolve_within(const struct session *session, const char *directory)
{
    if (*session->root_as_given == '/' && lies_within(directory, session->root_as_given)) {
        directory += strlen(session->root_as_given);
        directory += strspn(directory, "/");
    }
    struct job walk = {0};
    struct stat status;
    confined_find(session->root, directory, &status, NULL, &walk);
    if (walk.error != EISDIR) {
        errno = walk.status == JOB_NO_MEMORY ? ENOMEM : ENOTDIR;
        return NULL;
    }
    char *joined =
        sqlite3_mprintf("%s/%s", *directory == '/' ? "" : session->root, directory + (*directory == '/'));
    char *resolved = joined ? resolve(joined) : NULL;
    int error = !joined ? ENOMEM : resolved ? ENOTDIR : errno;
    sqlite3_free(joined);
    if (resolved && lies_within(resolved, session->root))
        return resolved;
    free(resolved);
    errno = error;
    return NULL;
}

bool session_confine(struct session *session, const char *directory, struct job *job)
{
    if (!host_watch_allows_traces(&session->watch, job))
        return false;
    char *root = session->root ? resolve_within(session, directory) : resolve(directory);
    /* One message for every cause, so that it does not tell what exists outside. */
    if (!root && session->root && errno != ENOMEM)
        return job_fail(job, "the connection is already confined, and that is no directory within its own");
    if (!root)
        return job_fail_errno(job, "cannot use the directory", errno);
    if (session->root && strcmp(root, session->root) == 0) {
        free(root);
        return true;
    }
    char *as_given = strdup(directory);
    if (!as_given) {
        free(root);
        return job_no_memory(job);
    }
    free(session->root);
    free(session->root_as_given);
    session->cache.symbols.root = session->root = root;
    session->root_as_given = as_given;
    return true;
}
