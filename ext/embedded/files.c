#include "ext/embedded/files.h"

#include <string.h>

const struct embedded_file embedded_files[] = {
#include "embedded.list"
    {0},
};

const char *embedded_text(const char *path)
{
    const struct embedded_file *file = embedded_files;
    while (file->path && strcmp(file->path, path) != 0)
        file++;
    return file->text;
}
