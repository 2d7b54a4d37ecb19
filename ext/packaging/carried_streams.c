/* Debian's libbz2.a reaches the standard streams in a way that links only into a program. The linker's --wrap
 * sends it to these copies, so that it links into a shared library too. */
#include <stdio.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
extern FILE *__real_stdin, *__real_stdout, *__real_stderr;
FILE *__wrap_stdin, *__wrap_stdout, *__wrap_stderr;
/* NOLINTEND(bugprone-reserved-identifier) */

__attribute__((constructor)) static void copy_streams(void)
{
    __wrap_stdin = __real_stdin;
    __wrap_stdout = __real_stdout;
    __wrap_stderr = __real_stderr;
}
