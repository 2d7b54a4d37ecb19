/* Preloaded into a program, this makes each FIFO look like the kernel's trace_pipe. */
#include <sys/stat.h>
#include <sys/vfs.h>

__attribute__((visibility("default"))) int fstatfs(int descriptor, struct statfs *system)
{
    enum { TRACEFS = 0x74726163 };
    struct stat status;
    int result = fstat(descriptor, &status);
    *system = (struct statfs){.f_type = result == 0 && S_ISFIFO(status.st_mode) ? TRACEFS : 0};
    return result;
}
