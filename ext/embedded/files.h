/* The text files that the build puts into the extension: those of sql/, and the page's. */
#ifndef FTRACE_EXT_EMBEDDED_FILES_H
#define FTRACE_EXT_EMBEDDED_FILES_H

struct embedded_file {
    const char *path; /* from the project's root, as "sql/cpu/cpu_by_thread.sql" */
    const char *text;
};

/* In the order of their paths. The last has none. */
extern const struct embedded_file embedded_files[];

/* NULL if there is no such file. */
const char *embedded_text(const char *path);

#endif
